import { createHash } from "node:crypto";
import type { ToolCall } from "../llm/messages.ts";

export const WARN_AT_REPEAT = 3;
export const STOP_AT_REPEAT = 8;

/** Notices a model going round in circles, whether with one call or with several in turn. */
export class Repetition {
  readonly #seen = new Set<string>();
  readonly #sinceProgress = new Map<string, number>();

  /** How often this call has had this result since the last thing that was new. */
  record({ name, input }: ToolCall, result: string): number {
    const key = createHash("sha1")
      .update(JSON.stringify([name, Object.entries(input).sort(), result]))
      .digest("base64");
    if (!this.#seen.has(key)) this.#sinceProgress.clear();
    this.#seen.add(key);
    const times = (this.#sinceProgress.get(key) ?? 0) + 1;
    this.#sinceProgress.set(key, times);
    return times;
  }
}
