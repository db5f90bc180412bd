import type { Action, Input } from "../core/action.ts";
import type { Context } from "../core/context.ts";

export interface ToolResult {
  /** For the model. */
  text: string;
  /** For the person watching: a few words. */
  summary: string;
  isError?: boolean;
}

/** What the tools of one session share. */
export interface Workspace {
  /** The version of each file, by real path, that the model last saw. */
  seen: Map<string, string>;
  /** The most that one result may hold, in bytes. It is less for a model with a small window. */
  outputBytes: number;
  /** Where output too long to show is kept. */
  folder: string;
}

export interface ToolContext extends Context {
  readonly workspace: Workspace;
}

/** An action that the model can call. Its `summary` is the description that the model reads, with every request. */
export interface Tool<I extends Input = Input> extends Action<I, ToolResult, ToolContext> {
  name: string;
}

export function defineTool<I extends Input>(tool: Tool<I>): Tool {
  return tool;
}
