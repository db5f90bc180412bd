import * as z from "zod/mini";
import { AGENT_FLAGS, runInTerminal } from "../../../agent/flags.ts";
import { arg, flag } from "../../../core/action.ts";
import { defineProgram } from "../../../core/command.ts";
import { Failure } from "../../../platform/failure.ts";
import { filledText } from "../../../platform/schema.ts";

export default defineProgram({
  summary: "Work with the agent in this folder",
  pack: "cli-agent-mode-pack",
  alias: "a",
  input: {
    prompt: arg(z._default(z.array(z.string()), []), "The first message"),
    continue: flag(z.optional(z.boolean()), "Resume this project's latest session", { short: "c" }),
    session: flag(z.optional(filledText), "Resume that session", { value: "<id>" }),
    ...AGENT_FLAGS,
  },
  effects: ["read", "write", "exec", "network"],
  examples: [
    "agent",
    'agent -p "fix the failing test" --permission-mode acceptEdits --allowed-tools "run_shell(npm test *)"',
    "agent --continue",
    "agent --provider openai --base-url http://localhost:8080/v1 --model qwen3",
  ],
  run(input, ctx) {
    if (input.continue && input.session)
      throw new Failure("USAGE", "--continue and --session each choose a session.", "Give one of them.");
    return runInTerminal(ctx, input, input.prompt, { session: input.session, latest: input.continue });
  },
});
