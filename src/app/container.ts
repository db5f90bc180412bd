import { Failure } from "../platform/failure.ts";

export interface Options<Value, Tag> {
  /** A singleton, the default, is made once; a transient is made for each use, and its user cleans it up. */
  lifetime?: "singleton" | "transient";
  /** False makes a singleton at `start` instead of at its first use. */
  lazy?: boolean;
  tags?: readonly Tag[];
  dispose?(value: Value): unknown;
}

interface Registration<Services> extends Options<unknown, PropertyKey> {
  create(services: Services): unknown;
}

/** A typed service container. `Tags` maps each tag to the type of the services that carry it. */
export class Container<Services extends object, Tags extends object = object> {
  /** Reading a property resolves that service. */
  readonly services = {} as Services;
  readonly #registrations = new Map<keyof Services, Registration<Services>>();
  readonly #singletons = new Map<keyof Services, unknown>();
  readonly #resolving: (keyof Services)[] = [];

  register<Name extends keyof Services>(
    name: Name,
    create: (services: Services) => Services[Name],
    options: Options<Services[Name], keyof Tags> = {},
  ): this {
    if (this.#registrations.has(name)) throw new Failure("WIRING", `The service ${String(name)} is registered twice.`);
    this.#registrations.set(name, { create, ...options });
    Object.defineProperty(this.services, name, { get: () => this.get(name) });
    return this;
  }

  start(): this {
    for (const [name, { lazy }] of this.#registrations) if (lazy === false) this.get(name);
    return this;
  }

  get<Name extends keyof Services>(name: Name): Services[Name] {
    if (this.#singletons.has(name)) return this.#singletons.get(name) as Services[Name];
    const registration = this.#registrations.get(name);
    if (!registration) throw new Failure("WIRING", `There is no service ${String(name)}.`);
    if (this.#resolving.includes(name)) {
      const cycle = [...this.#resolving.slice(this.#resolving.indexOf(name)), name];
      throw new Failure("WIRING", `Services depend on each other: ${cycle.join(" → ")}.`);
    }
    this.#resolving.push(name);
    try {
      const value = registration.create(this.services);
      if (registration.lifetime !== "transient") this.#singletons.set(name, value);
      return value as Services[Name];
    } finally {
      this.#resolving.pop();
    }
  }

  tagged<Tag extends keyof Tags>(tag: Tag): Tags[Tag][] {
    return [...this.#registrations]
      .filter(([, { tags }]) => tags?.includes(tag))
      .map(([name]) => this.get(name) as unknown as Tags[Tag]);
  }

  /** Disposes of the singletons that were made, each before those it depends on. One failure does not stop the rest. */
  async dispose(): Promise<void> {
    const made = [...this.#singletons].reverse();
    this.#singletons.clear();
    const errors: unknown[] = [];
    for (const [name, value] of made) {
      try {
        await this.#registrations.get(name)?.dispose?.(value);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length) throw errors[0];
  }
}
