import type { ModelEvent } from "../llm/model.ts";

// `--output-format stream-json` prints these as they are, so they are part of the public interface.

export interface TurnResult {
  type: "result";
  session_id: string;
  /** The final answer, or what went wrong. */
  result: string;
  is_error: boolean;
  /** How many replies the model gave. */
  num_turns: number;
  usage: { input_tokens: number; output_tokens: number };
  error?: { code: string; message: string; hint: string };
}

/** All that happens in a turn. Every surface draws from this one union, and a turn always ends with a result. */
export type AgentEvent =
  | { type: "start"; session_id: string; provider: string; model: string }
  | ModelEvent
  | { type: "reply"; text: string }
  | { type: "tool_call"; id: string; name: string; input: Record<string, unknown>; label: string }
  | { type: "tool_result"; id: string; name: string; content: string; is_error: boolean; summary: string }
  | { type: "notice"; message: string }
  | { type: "compacted"; tokens_before: number; tokens_after: number }
  | TurnResult;
