import { isRecord, parseJson } from "../platform/text.ts";
import type { RawCall } from "./adapter.ts";

// Local models, and servers with the wrong template, write their calls into the reply's text.

const MARKERS = ["<tool_call>", "[TOOL_CALLS]", "<function="];
const BARE_OPENINGS = ['{"', '[{"', '```json{"name"', '```{"name"'];
const MARKER_AT_LINE_START = /^[ \t]*(?:<tool_call>|\[TOOL_CALLS\]|<function=)/m;
const ANNOUNCES_EXAMPLE =
  /\b(example(?![\w./-])|e\.g\.|for instance|like (this|so)|looks? like|the (format|syntax)|would (be|call|look|send|use|write))|例如|示例|例子|比如|格式如/i;

type Place = "reply start" | "line start" | "mid-line" | "call";

/** Lets streamed prose through at once, and holds back what may yet prove to be a call. */
export class CallScreen {
  #held = "";
  #place: Place = "reply start";

  /** Takes the next piece of a reply, and returns the text that is now safe to show. */
  pass(piece: string): string {
    if (this.#place === "call") return "";
    const text = this.#held + piece;
    const opening = this.#place === "reply start" ? text.slice(0, 80).replace(/\s+/g, "") : "-";
    if (BARE_OPENINGS.some((start) => opening.startsWith(start))) return this.#hold(text, 0, "call");
    if (BARE_OPENINGS.some((start) => start.startsWith(opening))) return this.#hold(text, 0, "reply start");

    const firstLine = this.#place === "mid-line" ? text.indexOf("\n") + 1 || Infinity : 0;
    const marker = MARKER_AT_LINE_START.exec(text.slice(firstLine));
    if (marker) return this.#hold(text, firstLine + marker.index, "call");
    const lastLine = text.lastIndexOf("\n") + 1;
    const mayBeMarker =
      lastLine >= firstLine && MARKERS.some((one) => one.startsWith(text.slice(lastLine).trimStart()));
    return mayBeMarker ? this.#hold(text, lastLine, "line start") : this.#hold(text, text.length, "mid-line");
  }

  #hold(text: string, from: number, place: Place): string {
    [this.#held, this.#place] = [text.slice(from), place];
    return text.slice(0, from);
  }
}

function fromJson(text: string): RawCall[] | undefined {
  const calls = [parseJson(text)].flat().map((item) => {
    const call = isRecord(item) && isRecord(item.function) ? item.function : item;
    if (!isRecord(call) || typeof call.name !== "string" || "description" in call) return undefined;
    const input = call.arguments ?? call.parameters;
    return input === undefined ? undefined : { name: call.name, arguments: input };
  });
  return calls.length && calls.every((call) => call !== undefined) ? calls : undefined;
}

/** The form of Qwen's coder models: `<function=name><parameter=key>value</parameter></function>`. */
function fromXml(text: string): RawCall[] | undefined {
  const [, name, body = ""] = /^<function=([\w.-]+)>(.*)<\/function>$/s.exec(text) ?? [];
  const fields = [...body.matchAll(/<parameter=(\w+)>\n?(.*?)\n?<\/parameter>/gs)].map(([, key, value]) => [
    key,
    value,
  ]);
  return name ? [{ name, arguments: Object.fromEntries(fields) }] : undefined;
}

/** A marked call that does not parse is still a call: the model must hear what was wrong with it. */
function fromBroken(text: string): RawCall[] | undefined {
  const name = /^(?:\[?\s*\{\s*"name"\s*:\s*"|<function=)([\w.-]+)/.exec(text)?.[1];
  return name && !text.includes("</tool_call>") ? [{ name, arguments: text }] : undefined;
}

function marked(text: string): RawCall[] | undefined {
  const unwrap = (block: string) => block.trim().replace(/^(<tool_call>|\[TOOL_CALLS\])\s*|\s*<\/tool_call>$/g, "");
  const read = (body: string) => fromJson(body) ?? fromXml(body) ?? fromBroken(body);
  const calls = text
    .trim()
    .split(/(?<=<\/tool_call>)\s*(?=<tool_call>\s*(?:\[?\s*\{"|\{\s|<function=))/)
    .map(unwrap)
    .map(read);
  return calls.every((some) => some !== undefined) ? calls.flat() : undefined;
}

/**
 * The calls that end a reply, and the text before them. Only offered tools count, and an example never does: not one in
 * a sentence or a code block, one that prose follows, or one that is announced as an example.
 */
export function textCalls(
  text: string,
  isOffered: (name: string) => boolean,
): { text: string; calls: RawCall[] } | undefined {
  const at = MARKER_AT_LINE_START.exec(text)?.index;
  const before = text.slice(0, at ?? 0).trimEnd();
  const isInFence = (before.match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 1;
  if (isInFence || ANNOUNCES_EXAMPLE.test(before.split(/\n|[.。!?]\s/).at(-1) ?? "")) return undefined;
  const calls =
    at === undefined ? fromJson(text.trim().replace(/^```(?:json)?\s(.*)```$/s, "$1")) : marked(text.slice(at));
  return calls?.every(({ name }) => isOffered(name)) ? { text: before, calls } : undefined;
}
