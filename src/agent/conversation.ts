import type { Agent } from "../core/actor.ts";
import { type Context, within } from "../core/context.ts";
import type { Usage } from "../llm/messages.ts";
import type { Model } from "../llm/model.ts";
import { Failure, toFailure } from "../platform/failure.ts";
import { Compactor } from "./compaction.ts";
import type { AgentEvent, TurnResult } from "./events.ts";
import { History } from "./history.ts";
import { runTurn } from "./loop.ts";
import type { Entry, Snapshot } from "./sessions/entries.ts";
import type { SessionLog } from "./sessions/log.ts";
import { estimateTokens } from "./tokens.ts";
import type { Toolbox } from "./toolbox.ts";

const OUTPUT_BYTES = 30_000;
const RULES_UPDATE = "This replaces the working folder, rule files and mode that you were given before.";

export interface Setup {
  ctx: Context;
  actor: Agent;
  model: Model;
  toolbox: Toolbox;
  prompt: Pick<Snapshot, "system" | "rules">;
  log: SessionLog;
  /** What a resumed session holds. */
  entries?: readonly Entry[];
  /** False refuses every call that needs approval, even if someone is at the terminal. */
  interactive: boolean;
  stream: boolean;
  maxTurns?: number;
}

/** An open session: its history, its model and its tools. */
export class Conversation {
  readonly id: string;
  readonly #setup: Setup;
  readonly #history: History;
  readonly #compactor: Compactor;
  readonly #seen = new Map<string, string>();

  #usage = { input_tokens: 0, output_tokens: 0 };

  constructor(setup: Setup) {
    const { actor, model, toolbox, log, entries } = setup;
    this.id = actor.id;
    this.#setup = setup;
    this.#history = new History(entries ?? [], toolbox.specs, (entry) => log.append(entry, model.choice));
    this.#compactor = new Compactor({
      model,
      history: this.#history,
      blank: () => this.#blank(),
      onUsage: this.#count,
    });
    if (entries) log.mark("parked", model.choice);
    else this.#history.add({ type: "snapshot", reason: "start", snapshot: this.#blank() });
  }

  get status() {
    const { model, actor, log } = this.#setup;
    return {
      id: this.id,
      ...model.choice,
      mode: actor.policies.at(-1)?.mode,
      isSaved: log.isStored,
      messages: this.#history.snapshot.messages,
      tokens: this.#history.tokens,
      contextWindow: this.#compactor.window,
    };
  }

  /** Runs one turn. It does not throw: whatever happens, the last event is the result. */
  async *send(prompt: string, signal: AbortSignal): AsyncGenerator<AgentEvent> {
    const { provider, model } = this.#setup.model.choice;
    yield { type: "start", session_id: this.id, provider, model };
    this.#usage = { input_tokens: 0, output_tokens: 0 };
    const result: TurnResult = {
      type: "result",
      session_id: this.id,
      result: "",
      is_error: false,
      num_turns: 0,
      usage: this.#usage,
    };
    try {
      for await (const event of this.#turn(prompt, signal)) {
        if (event.type === "reply") Object.assign(result, { result: event.text, num_turns: result.num_turns + 1 });
        yield event;
      }
    } catch (error) {
      const failure = toFailure(signal.aborted ? signal.reason : error);
      Object.assign(result, { result: failure.explanation, is_error: true, error: failure });
    }
    yield result;
  }

  async *compact(signal: AbortSignal): AsyncGenerator<AgentEvent> {
    this.#answerInterrupted();
    const isWorthwhile = this.#history.snapshot.messages.length > 1;
    if (!isWorthwhile || !(yield* this.#compactor.compact(signal, "fully")))
      yield { type: "notice", message: "Nothing was compacted." };
  }

  /** The model forgets the conversation; the session's record keeps it. */
  clear(): void {
    this.#seen.clear();
    if (this.#setup.log.isStored) this.#history.add({ type: "snapshot", reason: "clear", snapshot: this.#blank() });
  }

  async close({ park }: { park: boolean }): Promise<void> {
    const { log, model } = this.#setup;
    try {
      if (!park) log.mark("closed", model.choice);
    } finally {
      log.release();
      await model.close();
    }
  }

  async *#turn(prompt: string, signal: AbortSignal): AsyncGenerator<AgentEvent> {
    const { ctx, actor, model, toolbox, interactive, stream, maxTurns = Infinity } = this.#setup;
    const history = this.#history;
    const compactor = this.#compactor;
    this.#answerInterrupted();
    this.#addPrompt(ctx.credentials.mask(prompt).toWellFormed());
    compactor.newTurn();
    const ui = interactive ? ctx.ui : { ...ctx.ui, person: undefined };
    const workspace = () => ({
      seen: this.#seen,
      outputBytes: Math.min(OUTPUT_BYTES, Math.floor(compactor.window * 0.75)),
      folder: ctx.sessions.folder(this.id),
    });
    yield* runTurn({
      model,
      history,
      compactor,
      signal,
      stream,
      tools: toolbox.specs,
      maxReplies: maxTurns,
      onUsage: this.#count,
      label: (call) => toolbox.label(call),
      run: (call) => toolbox.run(call, within(ctx, { actor, ui, signal, confirmed: false, workspace: workspace() })),
    });
  }

  #addPrompt(content: string): void {
    const tokens = estimateTokens(content);
    if (tokens > this.#compactor.window) {
      const message = `The prompt has about ${tokens} tokens, and the model's context holds ${this.#compactor.window}.`;
      throw new Failure(
        "CONTEXT_OVERFLOW",
        message,
        "Save the text to a file and name the file, or raise --context-window.",
      );
    }
    // The system prompt is frozen for the provider's cache, so rules that changed since come with the message.
    const { rules } = this.#setup.prompt;
    const hasChanged = rules !== this.#history.snapshot.rules;
    const context = hasChanged ? `<rules-update>\n${RULES_UPDATE}\n\n${rules}\n</rules-update>` : undefined;
    this.#history.add({ type: "message", message: { role: "user", content, context }, rules: context && rules });
  }

  /** Calls run in order, so of those without a result only the first can have begun. None is run again. */
  #answerInterrupted(): void {
    for (const [at, { id, name }] of this.#history.unanswered().entries()) {
      const content = at
        ? "Interrupted: this call did not run."
        : "Interrupted: this call may have run in part. Check its effects before repeating it.";
      this.#history.add({ type: "message", message: { role: "tool", callId: id, name, content, isError: true } });
    }
  }

  #blank(): Snapshot {
    return { ...this.#setup.prompt, requests: [], messages: [] };
  }

  readonly #count = ({ inputTokens, outputTokens }: Usage) => {
    this.#usage.input_tokens += inputTokens;
    this.#usage.output_tokens += outputTokens;
  };
}
