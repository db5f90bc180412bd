import { createHash } from "node:crypto";
import { type Endpoint, type ModelRequest, originOf } from "./adapter.ts";
import type { Message } from "./messages.ts";
import { functionTools } from "./wire.ts";

/** Another provider's ids may be too long or hold odd characters. Nine letters and digits suit every provider. */
const portableId = (id: string) => createHash("sha256").update(id).digest("hex").slice(0, 9);

/** `isOwn` says whether this provider wrote the message or, for a result, its call. */
function toWire({ provider }: Endpoint, message: Message, isOwn: boolean) {
  const idOf = (id: string) => (isOwn ? id : portableId(id));
  const { role, content } = message;
  if (role === "user") return { role, content };
  if (role === "tool") return { role, content, tool_call_id: idOf(message.callId) };
  const tool_calls = message.calls.map(({ id, name, input, native }) => ({
    id: idOf(id),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    ...(isOwn && native),
  }));
  const calling = tool_calls.length && { tool_calls, ...(provider.needsReasoningField && { reasoning_content: "" }) };
  return { role, content, ...calling, ...(isOwn && message.native) };
}

/** Makes Chat Completions request bodies. Every step sends the whole history, so each message is encoded only once. */
export function requestEncoder(endpoint: Endpoint): (request: ModelRequest) => Buffer {
  const origin = originOf(endpoint);
  const encoded = new WeakMap<Message, Buffer>();
  return ({ system, messages, tools, stream }) => {
    let isOwn = true;
    const items = messages.map((message) => {
      if (message.role === "assistant") isOwn = message.origin === origin;
      const item = encoded.get(message) ?? Buffer.from(`,${JSON.stringify(toWire(endpoint, message, isOwn))}`);
      encoded.set(message, item);
      return item;
    });
    // Each item begins with its comma, which the first must not have.
    if (!system && items[0]) items[0] = items[0].subarray(1);
    const frame = JSON.stringify({
      model: endpoint.model,
      tools: functionTools(tools),
      ...(stream !== false && { stream: true, stream_options: { include_usage: true } }),
      messages: system ? [{ role: "system", content: system }] : [],
    });
    return Buffer.concat([Buffer.from(frame.slice(0, -"]}".length)), ...items, Buffer.from("]}")]);
  };
}
