import type { Agent } from "../core/actor.ts";
import { type Context, within } from "../core/context.ts";
import type { Usage } from "../llm/messages.ts";
import type { Model } from "../llm/model.ts";
import { Failure, toFailure } from "../platform/failure.ts";
import type { Release } from "../platform/lock.ts";
import { oneLine, printable } from "../platform/text.ts";
import { Compactor } from "./compaction.ts";
import type { AgentEvent, TurnResult } from "./events.ts";
import { History } from "./history.ts";
import { runTurn } from "./loop.ts";
import type { Entry, Snapshot } from "./sessions/entries.ts";
import { estimateTokens } from "./tokens.ts";
import type { Toolbox } from "./toolbox.ts";

const OUTPUT_BYTES = 30_000;

export interface Setup {
  ctx: Context;
  actor: Agent;
  model: Model;
  toolbox: Toolbox;
  prompt: Pick<Snapshot, "system" | "rules">;
  /** The lock on a session that is resumed. */
  release?: Release;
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
  #release: Release | undefined;
  #usage = { input_tokens: 0, output_tokens: 0 };

  constructor(setup: Setup) {
    const { ctx, actor, model, toolbox, release } = setup;
    this.id = actor.id;
    this.#setup = setup;
    this.#release = release;
    const entries = release ? ctx.sessions.entries(this.id, "current") : [this.#fresh("start")];
    this.#history = new History(entries, toolbox.specs, (entry) => this.#save(entry));
    this.#compactor = new Compactor({
      model,
      history: this.#history,
      blank: () => this.#blank(),
      onUsage: this.#count,
    });
    if (release) ctx.sessions.update(this.id, "parked", model.choice);
  }

  get status() {
    const { model, actor } = this.#setup;
    return {
      id: this.id,
      ...model.choice,
      mode: actor.policies.at(-1)?.mode,
      isSaved: this.#release !== undefined,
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
    if (this.#release) this.#history.add(this.#fresh("clear"));
  }

  async close({ park }: { park: boolean }): Promise<void> {
    const { ctx, model } = this.#setup;
    try {
      if (this.#release && !park) ctx.sessions.update(this.id, "closed", model.choice);
    } finally {
      this.#release?.();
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
      ...{
        model,
        history,
        compactor,
        signal,
        stream,
        tools: toolbox.specs,
        maxReplies: maxTurns,
        onUsage: this.#count,
      },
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
    if (rules === this.#history.snapshot.rules)
      this.#history.add({ type: "message", message: { role: "user", content } });
    else {
      const context = `<rules-update>\nThis replaces the working folder, rule files and mode that you were given before.\n\n${rules}\n</rules-update>`;
      this.#history.add({ type: "message", message: { role: "user", content, context }, rules });
    }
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

  /** A session is stored from its first message on, so opening the agent and leaving stores nothing. */
  #save(entry: Entry): void {
    const { ctx, model } = this.#setup;
    if (this.#release) {
      ctx.sessions.append(this.id, entry);
      return;
    }
    const title = oneLine(printable(entry.type === "message" ? entry.message.content.slice(0, 1000) : ""), 80);
    const release = ctx.sessions.lock(this.id);
    try {
      ctx.sessions.create({ id: this.id, title, project: ctx.paths.project, ...model.choice }, [
        this.#fresh("start"),
        entry,
      ]);
    } catch (error) {
      release();
      throw error;
    }
    this.#release = release;
  }

  #blank(): Snapshot {
    return { ...this.#setup.prompt, requests: [], messages: [] };
  }

  #fresh(reason: "start" | "clear"): Entry {
    return { type: "snapshot", reason, snapshot: this.#blank() };
  }

  readonly #count = ({ inputTokens, outputTokens }: Usage) => {
    this.#usage.input_tokens += inputTokens;
    this.#usage.output_tokens += outputTokens;
  };
}
