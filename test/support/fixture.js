import { test as base, expect } from "vitest";
import { chatModel } from "./model.js";
import { PROGRAM, Scratch } from "./scratch.js";

export const KEY = "sk-made-up-for-tests-4f9c2a7b";
const IN_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export const until = (condition, timeout = 20_000) => expect.poll(condition, { timeout, interval: 20 });

class Bench extends Scratch {
  async startAgent(
    script,
    { prompt = "Get on with it.", mode = "bypassPermissions", flags = [], model: options, env, ...rest } = {},
  ) {
    const model = await chatModel(this, script, options);
    const args = ["agent", "-p", prompt, ...model.flags, "--permission-mode", mode, ...flags];
    return { model, ...this.start(args, { env: { OPENAI_API_KEY: KEY, ...env }, ...rest }) };
  }

  /** One headless run against a scripted model. Its requests must all be valid, and it must end with `exit`. */
  async agent(script, { exit = 0, ...options } = {}) {
    const { model, done } = await this.startAgent(script, options);
    const run = await done;
    expect(model.objections).toEqual([]);
    expect(run.code, run.stderr).toBe(exit);
    return { ...run, ...model, results: model.requests.at(-1)?.results };
  }

  /** Runs the program in a pseudo-terminal. `see` waits for new output that matches. */
  terminal(args, options) {
    const { child, output, done } = this.spawn(["python3", "-c", IN_A_TERMINAL, ...PROGRAM, ...args], {
      ...options,
      input: null,
      env: { NO_COLOR: "1", ...options?.env },
    });
    let seen = 0;
    const see = async (text, timeout) => {
      await until(() => output.stdout.slice(seen), timeout).toContain(text);
      seen = output.stdout.indexOf(text, seen) + text.length;
    };
    return { see, type: (text) => child.stdin.write(text), output, done };
  }
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  t: async ({}, use) => {
    const bench = new Bench();
    await use(bench);
    await bench.close();
  },
});
