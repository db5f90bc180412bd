import { version } from "generated:version";

const argv = process.argv.slice(2);

if (argv.length === 1 && /^(--version|-v|-V)$/.test(argv[0] ?? "")) {
  // Making `process.stdout` would take a tenth of this command's time.
  require("node:fs").writeSync(1, `${version}\n`);
} else {
  import("./app/launch.ts").then(({ launch }) => launch(argv));
}
