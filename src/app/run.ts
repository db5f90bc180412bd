import { inheritedActor } from "../core/actor.ts";
import type { Invocation } from "../core/argv.ts";
import { createContext } from "../core/invoke.ts";
import { Cli } from "../surfaces/cli/cli.ts";
import { compose } from "./compose.ts";

/** Runs one command from the command line. */
export async function run(invocation: Invocation): Promise<void> {
  const cli = new Cli(invocation.json);
  const container = compose(process.env, process.cwd(), cli);
  try {
    const caller = { actor: inheritedActor(process.env), ui: cli.ui, signal: cli.signal, confirmed: invocation.yes };
    await cli.run(createContext(container.services, caller), invocation);
  } finally {
    await container.dispose();
  }
}
