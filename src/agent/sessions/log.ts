import type { Release } from "../../platform/lock.ts";
import { oneLine, printable } from "../../platform/text.ts";
import type { Entry } from "./entries.ts";
import type { ModelChoice, SessionStore } from "./store.ts";

/** Writes one session, under its lock. A new one is stored from its first message on, so a mere visit leaves nothing. */
export class SessionLog {
  readonly #store: SessionStore;
  readonly #id: string;
  readonly #project: string;
  #held: Entry[] = [];
  #release: Release | undefined;

  constructor(store: SessionStore, id: string, project: string) {
    this.#store = store;
    this.#id = id;
    this.#project = project;
  }

  get isStored(): boolean {
    return this.#release !== undefined;
  }

  /** Takes over a stored session, and returns the entries that still shape it. */
  resume(): Entry[] {
    this.#release = this.#store.lock(this.#id);
    return this.#store.entries(this.#id, "current");
  }

  append(entry: Entry, choice: ModelChoice): void {
    if (this.isStored) this.#store.append(this.#id, entry);
    else if (entry.type === "message") this.#create(entry.message.content, entry, choice);
    else this.#held = [entry];
  }

  mark(status: "parked" | "closed", choice: ModelChoice): void {
    if (this.isStored) this.#store.update(this.#id, status, choice);
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
  }

  #create(firstWords: string, entry: Entry, choice: ModelChoice): void {
    const title = oneLine(printable(firstWords.slice(0, 1000)), 80);
    this.#release = this.#store.lock(this.#id);
    try {
      this.#store.create({ id: this.#id, title, project: this.#project, ...choice }, [...this.#held, entry]);
    } catch (error) {
      this.release();
      throw error;
    }
  }
}
