import * as z from "zod/mini";
import { arg } from "../../core/action.ts";
import { actorVariables } from "../../core/actor.ts";
import { findShell } from "../../platform/programs.ts";
import { filledText } from "../../platform/schema.ts";
import { Output } from "../output.ts";
import { defineTool } from "../tool.ts";

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 3600;

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  TERM: "dumb",
  NO_COLOR: "1",
};

export const runShell = defineTool({
  name: "run_shell",
  summary: "Run a shell command, such as the tests, and get its output. It cannot be interactive.",
  input: {
    // The limit is what Linux allows for one argument.
    command: arg(
      filledText.check(z.refine((text) => Buffer.byteLength(text) < 130_000, "is over 130 kB; write it to a file")),
    ),
    timeout: arg(z.optional(z.number()), `Seconds (${DEFAULT_SECONDS})`),
  },
  effects: ["exec"],
  needs: async ({ command }, { paths }) => (await import("../../core/shell-needs.ts")).shellNeeds(command, paths),
  preview: ({ command }) => ({ subject: `$ ${command}` }),
  async run({ command, timeout = 0 }, ctx) {
    const seconds = timeout > 0 ? Math.min(timeout, MAX_SECONDS) : DEFAULT_SECONDS;
    const output = new Output();
    // One pipe for both streams keeps them in order.
    const merged = ["-c", 'exec "$0" -c "$1" 2>&1', findShell(ctx.env), command];
    const { code, timedOut } = await (await ctx.processes).run("/bin/sh", merged, {
      cwd: ctx.paths.cwd,
      env: { ...ctx.credentials.childEnvironment(), ...UNATTENDED, ...actorVariables(ctx.actor) },
      signal: ctx.signal,
      timeoutMs: seconds * 1000,
      onOutput: (text) => output.add(text),
    });
    const summary = timedOut ? `timed out after ${seconds} s` : `exit code ${code}`;
    const advice = timedOut ? ", and was stopped; give a larger timeout if it needs longer" : "";
    return {
      text: `${output.forModel(ctx)}\n[${summary}${advice}]`.trimStart(),
      summary,
      isError: timedOut || code !== 0,
    };
  },
});
