import type { Message, Usage } from "../../llm/messages.ts";

// Stored as JSON, so a field may be added but never renamed or removed.

/** All that the model is shown, besides its tools. */
export interface Snapshot {
  system: string;
  /** The working folder, the rule files and the mode, as the model was last told it. */
  rules: string;
  /** What compaction has put in place of older messages: a summary, and the user's own words. */
  summary?: string;
  requests: string[];
  messages: Message[];
}

/**
 * A session is a list of entries that only grows. A message adds to what the model is shown; a snapshot replaces it, at
 * the start, at a compaction and at /clear.
 */
export type Entry =
  | { type: "message"; message: Message; usage?: Usage; rules?: string }
  | { type: "snapshot"; reason: "start" | "compaction" | "clear"; snapshot: Snapshot };
