import type { Conversation } from "../../agent/conversation.ts";
import { record, toText } from "../../core/views.ts";
import { Failure } from "../../platform/failure.ts";
import { didYouMean } from "../../platform/text.ts";
import type { Display } from "./display.ts";
import { narrate } from "./narrate.ts";

export interface Scene {
  conversation: Conversation;
  display: Display;
  signal: AbortSignal;
  leave(): void;
}

interface SlashCommand {
  summary: string;
  run(scene: Scene): unknown;
}

const KEYS = "Ctrl-C stops a turn, and Ctrl-D leaves. End a line with \\ to write another.";

const COMMANDS: Record<string, SlashCommand> = {
  "/help": {
    summary: "Show this list",
    run: ({ display }) =>
      display.line(
        [...Object.entries(COMMANDS).map(([name, { summary }]) => name.padEnd(10) + summary), KEYS].join("\n"),
      ),
  },
  "/session": {
    summary: "Show the session, its model and its use of the context",
    run({ conversation, display }) {
      const { id, provider, model, mode, messages, tokens, contextWindow } = conversation.status;
      const facts = {
        id,
        provider,
        model,
        mode,
        messages: messages.length,
        context: `about ${tokens} of ${contextWindow} tokens`,
      };
      display.line(toText(record()(facts, display.screen)));
    },
  },
  "/compact": {
    summary: "Summarise the conversation to make room",
    run: ({ conversation, display, signal }) => narrate(conversation.compact(signal), display, "live"),
  },
  "/clear": {
    summary: "Make the model forget the conversation; the session's record stays",
    run({ conversation, display }) {
      conversation.clear();
      display.line("Cleared.");
    },
  },
  "/exit": { summary: "Leave", run: ({ leave }) => leave() },
};

/** A message that starts with a path, such as /etc/hosts, is not a command. */
export const isSlashCommand = (message: string) =>
  /^\/[a-z-]+$/i.test(message) || (message.split(/\s/)[0] ?? "") in COMMANDS;

export async function runSlashCommand(message: string, scene: Scene): Promise<void> {
  const [name = ""] = message.toLowerCase().split(/\s/);
  const command = COMMANDS[name];
  if (!command)
    throw new Failure("USAGE", `There is no command ${name}.`, didYouMean(name, Object.keys(COMMANDS)) ?? "See /help.");
  await command.run(scene);
}
