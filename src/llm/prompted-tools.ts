import type { JsonSchema } from "../platform/schema.ts";
import { isRecord, parseJson } from "../platform/text.ts";
import type { Adapter, Delta, ModelRequest, RawReply } from "./adapter.ts";
import { alternate, type Message, type ToolSpec } from "./messages.ts";
import instructions from "./prompted-tools.md";

const ANSWER: ToolSpec = {
  name: "answer",
  description: "Give your final answer to the user.",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};
const NAME = /^\s*\{\s*"name"\s*:\s*"([^"]*)"/;
const ANSWER_OPENING = /^\s*\{\s*"name"\s*:\s*"answer"\s*,\s*"arguments"\s*:\s*\{\s*"text"\s*:\s*"/;

/**
 * Gives tools to a model whose chat template has none. The prompt describes them, and a grammar makes every reply one
 * well-formed call; the final answer is a call too, because a small model that may chat instead of acting mostly will.
 */
export function withPromptedTools(adapter: Adapter): Adapter {
  return {
    ...adapter,
    stream: (request) => (request.tools.length ? stream(adapter, request) : adapter.stream(request)),
  };
}

function signature({ name, description, parameters: { properties = {}, required = [] } }: ToolSpec): string {
  const names = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
  return `- ${name}(${names.join(", ")}): ${description}`;
}

/** Grammar builders make every property required, so each run of optional arguments is a form of its own. */
function forms({ name, parameters: { properties = {}, required = [] } }: ToolSpec): JsonSchema[] {
  const optional = Object.keys(properties).filter((key) => !required.includes(key));
  const exactly = (fields: Record<string, JsonSchema>): JsonSchema => ({
    type: "object",
    properties: fields,
    required: Object.keys(fields),
  });
  const shapeOf = (key: string): JsonSchema => {
    const { type, enum: choices, items } = Object(properties[key]);
    return choices ? { enum: choices } : { type, items };
  };
  return Array.from({ length: optional.length + 1 }, (_, taken) => {
    const keys = [...required, ...optional.slice(0, taken)];
    return exactly({
      name: { const: name },
      arguments: exactly(Object.fromEntries(keys.map((key) => [key, shapeOf(key)]))),
    });
  });
}

function asText(message: Message): Message[] {
  if (message.role === "user") return [message];
  if (message.role === "tool") return [{ role: "user", content: `Result of ${message.name}:\n${message.content}` }];
  const calls = message.calls.length ? message.calls : [{ name: ANSWER.name, input: { text: message.content } }];
  // Spaced as models write it, so that the evaluated tokens of a reply can be used again.
  const spell = (value: unknown) => JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
  return [
    {
      role: "assistant",
      content: calls.map(({ name, input }) => spell({ name, arguments: input })).join("\n"),
      calls: [],
    },
  ];
}

/** As much of the answer's text as has arrived whole. */
function answerSoFar(json: string): string | undefined {
  const opening = ANSWER_OPENING.exec(json);
  const body = opening && /^(?:[^"\\]+|\\u[\da-f]{4}|\\[^u])*/i.exec(json.slice(opening[0].length));
  return body ? String(parseJson(`"${body[0]}"`) ?? "").replace(/[\ud800-\udbff]$/, "") : undefined;
}

async function* stream(adapter: Adapter, request: ModelRequest): AsyncGenerator<Delta, RawReply> {
  const tools = [...request.tools, ANSWER];
  const deltas = adapter.stream({
    ...request,
    system: `${request.system}\n\n${instructions.replace("{tools}", () => tools.map(signature).join("\n"))}`,
    messages: alternate(request.messages.flatMap(asText)),
    tools: [],
    format: { oneOf: tools.flatMap(forms) },
  });
  let json = "";
  let shown = "";
  let step = await deltas.next();
  for (; !step.done; step = await deltas.next()) {
    if (step.value.type === "text") json += step.value.text;
    const fresh = (answerSoFar(json) ?? "").slice(shown.length);
    shown += fresh;
    yield fresh ? { type: "text", text: fresh } : { type: "pulse" };
  }
  const reply = step.value;
  const name = NAME.exec(reply.text)?.[1];
  if (name === undefined) return reply;
  if (name === ANSWER.name) return { ...reply, text: answerSoFar(reply.text) ?? "" };
  const call = parseJson(reply.text);
  return { ...reply, text: "", calls: [{ name, arguments: isRecord(call) ? call.arguments : reply.text }] };
}
