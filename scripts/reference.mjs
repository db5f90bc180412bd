// The command reference, from the manifest. It imports TypeScript, so Vitest runs it: see `npm run docs`.
import { COMMON_FLAGS, isCommand, PROGRAM } from "../src/core/manifest.ts";
import { explain, spell, synopsis } from "../src/core/usage.ts";

const table = (params) =>
  params.length &&
  [
    "| Argument or flag | Meaning |",
    "|---|---|",
    ...params.map((param) => `| \`${spell(param)}\` | ${explain(param).replace(/[<|*]/g, "\\$&")} |`),
  ].join("\n");

function section(entry) {
  const heading = [`${entry.path.includes(" ") ? "###" : "##"} ${entry.path}`, `${entry.summary}.`];
  if (!isCommand(entry)) return heading;
  const facts = [
    `\`${synopsis(entry)}\``,
    entry.alias && `alias \`${entry.alias}\``,
    entry.effects.length && `effects: ${entry.effects.join(", ")}`,
  ];
  const examples = ["```sh", ...entry.examples.map((example) => `${PROGRAM} ${example}`), "```"];
  return [...heading, facts.filter(Boolean).join(" · "), table(entry.params), examples.join("\n")];
}

export function reference(manifest) {
  const opening = [
    "# Commands",
    "Made from the command definitions by `npm run docs`. Every command also takes:",
    table(COMMON_FLAGS),
  ];
  return `${[...opening, ...manifest.flatMap(section)].filter(Boolean).join("\n\n")}\n`;
}
