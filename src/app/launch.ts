import { manifest } from "generated:manifest";
import { version } from "generated:version";
import { parseArgv } from "../core/argv.ts";
import { complete } from "../core/complete.ts";
import { usage } from "../core/usage.ts";
import { exitAfter } from "../surfaces/cli/exit.ts";

/** Help and completion come from the manifest alone. Only a command that runs loads the rest. */
export function launch(argv: readonly string[]): Promise<void> {
  const flags = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const print = (text: string) => void process.stdout.write(text && `${text}\n`);
  const json = flags.includes("--json");
  return exitAfter({ json, debug: flags.includes("--debug") }, async () => {
    if (argv[0] === "__complete") return print(complete(manifest, argv.slice(1)).join("\n"));
    if (argv.filter((word) => word !== "--json").join() === "--version") return print(JSON.stringify({ version }));
    const parsed = parseArgv(manifest, argv, "agent");
    if (parsed.kind === "help") return print(usage(manifest, parsed.path, process.stdout.columns));
    // Until the title changes, `ps` shows the key to everyone, the agent's own shell included.
    if (flags.some((word) => /^(--api-?key|api[-_]?key\.)/i.test(word))) process.title = "chainlesschain";
    await (await import("./run.ts")).run(parsed);
  });
}
