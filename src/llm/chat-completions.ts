import { createParser } from "eventsource-parser";
import { Failure } from "../platform/failure.ts";
import { chunksOf, type Response } from "../platform/http.ts";
import { isRecord, parseJson } from "../platform/text.ts";
import type { Connect, Delta, Endpoint, RawReply } from "./adapter.ts";
import { CallFragments, type Fragment } from "./call-fragments.ts";
import { requestEncoder } from "./chat-request.ts";
import type { NativeFields } from "./messages.ts";
import { endedEarly, notThisProtocol, refusal } from "./refusals.ts";
import { call, lookUp } from "./wire.ts";

/** Assumed until the settings or an overflow say otherwise. */
const CONTEXT_WINDOW = 128_000;

interface Content {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: unknown[];
  tool_calls?: Fragment[] | null;
}

interface Chunk {
  error?: unknown;
  choices?: { delta?: Content; message?: Content; finish_reason?: string | null }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}

export const connect: Connect = async (given, { signal }) => {
  const endpoint = { ...given, model: given.model || (await onlyModel(given, signal)) };
  const encode = requestEncoder(endpoint);
  return {
    model: endpoint.model,
    contextWindow: endpoint.contextWindow ?? CONTEXT_WINDOW,
    stream: (request) => stream(endpoint, encode(request), request.signal),
  };
};

async function onlyModel(endpoint: Endpoint, signal: AbortSignal): Promise<string> {
  const { data = [] } = await lookUp<{ data?: { id: string }[] }>(endpoint, "/models", { signal });
  if (data.length === 1 && data[0]) return data[0].id;
  const names = data.length
    ? `, such as ${data
        .slice(0, 3)
        .map(({ id }) => id)
        .join(" or ")}`
    : "";
  throw new Failure("NO_MODEL", `No model is chosen for ${endpoint.baseUrl}.`, `Name one with --model${names}.`);
}

/** The chunks of a reply, then "done". A server that ignores `stream` sends the reply as one chunk. */
async function* chunksIn(endpoint: Endpoint, response: Response): AsyncGenerator<Chunk | "done"> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  let body: string | undefined = "";
  function* drain() {
    for (const data of events.splice(0)) {
      body = undefined;
      const chunk = data.trim() === "[DONE]" ? "done" : parseJson(data);
      if (chunk === "done" || isRecord(chunk)) yield chunk;
      else if (data.trim()) throw endedEarly(endpoint);
    }
  }
  for await (const text of chunksOf(response)) {
    if (body !== undefined) body += text;
    parser.feed(text);
    yield* drain();
  }
  parser.feed("\n\n");
  yield* drain();
  if (!body?.trim() || body.trimStart().startsWith(":")) return;
  const whole = parseJson(body);
  if (!isRecord(whole) || !(whole.choices || whole.error)) throw notThisProtocol(endpoint);
  yield whole;
  yield "done";
}

async function* stream(endpoint: Endpoint, json: Buffer, signal: AbortSignal): AsyncGenerator<Delta, RawReply> {
  const response = await call(endpoint, "/chat/completions", { json, signal });
  const fragments = new CallFragments();
  const native: NativeFields = {};
  const reply: RawReply = { text: "", calls: fragments.calls, cutOff: false };
  let isComplete = false;

  for await (const chunk of chunksIn(endpoint, response)) {
    if (chunk === "done") {
      isComplete = true;
      // Reading on to the end lets the connection be used again, but a server may leave it open.
      if (response.complete) continue;
      break;
    }
    const [choice] = chunk.choices ?? [];
    if (chunk.error || choice?.finish_reason === "error") throw refusal(endpoint, chunk.error ?? choice);
    if (chunk.usage)
      reply.usage = { inputTokens: chunk.usage.prompt_tokens ?? 0, outputTokens: chunk.usage.completion_tokens ?? 0 };
    isComplete ||= Boolean(choice?.finish_reason);
    reply.cutOff ||= choice?.finish_reason === "length";

    const part = choice?.delta ?? choice?.message ?? {};
    const field = typeof part.reasoning_content === "string" ? "reasoning_content" : "reasoning";
    if (typeof part[field] === "string") native[field] = (native[field] ?? "") + part[field];
    if (part[field]) yield { type: "reasoning", text: part[field] };
    if (part.reasoning_details?.length)
      native.reasoning_details = [native.reasoning_details ?? [], part.reasoning_details].flat();

    const text = Array.isArray(part.content)
      ? part.content.map((piece) => piece.text ?? "").join("")
      : part.content || part.refusal;
    if (text) {
      reply.text += text;
      yield { type: "text", text };
    }
    for (const fragment of part.tool_calls ?? []) fragments.add(fragment);
    if (part.tool_calls?.length) yield { type: "pulse" };
  }
  if (!isComplete) throw endedEarly(endpoint);
  return { ...reply, ...(Object.keys(native).length && { native }) };
}
