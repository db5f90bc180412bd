import { parseJson } from "../platform/text.ts";
import type { RawCall } from "./adapter.ts";

export interface Fragment {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: unknown;
}

interface Draft extends RawCall {
  index?: number;
  arguments: string;
}

/** Puts streamed pieces of tool calls together. Servers leave out or repeat the index, the id and the name. */
export class CallFragments {
  readonly calls: Draft[] = [];

  add({ index, id, function: piece, extra_content }: Fragment): void {
    const name = piece?.name ?? "";
    const given = piece?.arguments ?? "";
    const text = typeof given === "string" ? given : JSON.stringify(given);
    const known = this.calls.findLast(
      (call) => (index == null || call.index === index) && (!id || !call.id || call.id === id),
    );
    // Some servers give every piece a new id; a piece without a name cannot begin a call at a known index.
    let call = known ?? (name ? undefined : this.calls.findLast((one) => one.index === index));
    const isAnother =
      call?.name &&
      name &&
      (name !== call.name || (text !== "}" && /^\s*(\{|$)/.test(text) && isWhole(call.arguments)));
    // The last piece may repeat the id and name with no arguments.
    const isEcho = !text && id && id === call?.id && name === call.name;
    if (!call || (isAnother && !isEcho)) {
      call = { index, name, arguments: "" };
      this.calls.push(call);
    }
    call.id ||= id;
    call.name ||= name;
    // An empty object may come first, as a placeholder.
    call.arguments = call.arguments === "{}" && text.trim() ? text : call.arguments + text;
    if (extra_content) call.native = { extra_content };
  }
}

const isWhole = (text: string) => text.trimEnd().endsWith("}") && parseJson(text) !== undefined;
