import { parseArgv } from "../../../core/argv.ts";
import { defineStream } from "../../../core/command.ts";
import { type Context, within } from "../../../core/context.ts";
import { json } from "../../../core/views.ts";
import { Failure, toFailure } from "../../../platform/failure.ts";
import { count, parseJson } from "../../../platform/text.ts";

function runLine(line: string, ctx: Context): Promise<unknown> {
  const argv = parseJson(line);
  if (!Array.isArray(argv) || !argv.every((word) => typeof word === "string" || typeof word === "number")) {
    throw new Failure("USAGE", "The line is not a JSON array of strings.", 'Write one such as ["note", "list"].');
  }
  const parsed = parseArgv(ctx.catalog.manifest, argv.map(String));
  if (parsed.kind === "help") return ctx.invoke("help", { command: parsed.path ? [parsed.path] : [] });
  // Standard input and output belong to the batch.
  const ui = { notice: ctx.ui.notice, progress: ctx.ui.progress };
  return within(ctx, { ui, confirmed: ctx.confirmed || parsed.yes }).invoke(parsed.command.path, parsed.input);
}

export default defineStream({
  summary: "Run a command for each line of input, a JSON array of arguments",
  input: {},
  effects: [],
  examples: ["batch < commands.jsonl"],
  async *run(_, ctx) {
    let failures = 0;
    for await (const line of ctx.terminal.lines()) {
      if (!line.trim()) continue;
      try {
        yield { ok: true, result: await runLine(line.trim(), ctx) };
      } catch (error) {
        ctx.signal.throwIfAborted();
        failures++;
        yield { ok: false, error: toFailure(error) };
      }
    }
    if (failures)
      throw new Failure("BATCH_FAILED", `${count(failures, "line")} failed.`, 'Their results have "ok": false.');
  },
  view: json,
});
