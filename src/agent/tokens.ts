import type { Message } from "../llm/messages.ts";

/** About four ASCII characters make a token, and so does one Chinese character. Reported usage corrects this. */
export function estimateTokens(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil((text.length - wide) / 4 + wide);
}

const PER_MESSAGE = 8;

export function tokensOf(messages: readonly Message[]): number {
  let tokens = 0;
  for (const message of messages) {
    const rest =
      message.role === "assistant"
        ? JSON.stringify([message.calls, message.native])
        : message.role === "user" && message.context;
    tokens += PER_MESSAGE + estimateTokens(message.content) + estimateTokens(rest || "");
  }
  return tokens;
}
