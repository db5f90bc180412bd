import {
  COMMON_FLAGS,
  type CommandEntry,
  childrenOf,
  flagName,
  isCommand,
  type Manifest,
  nameOf,
  type ParamEntry,
  PROGRAM,
} from "./manifest.ts";

type Row = readonly [term: string, meaning: string];

export function spell(param: ParamEntry): string {
  const { name, positional, required, schema, short, value = "<value>" } = param;
  const many = schema.type === "array" ? "..." : "";
  if (positional) return required ? `<${name}${many}>` : `[${name}${many}]`;
  return `${short ? `-${short}, ` : ""}${flagName(param)}${schema.type === "boolean" ? "" : ` ${value}`}`;
}

export function explain({ summary, schema }: ParamEntry): string {
  const choices = schema.enum ? `: ${schema.enum.join(", ")}` : "";
  const shown = typeof schema.default === "number" || (typeof schema.default === "string" && schema.default);
  return `${summary}${choices}${shown ? ` (default: ${schema.default})` : ""}`;
}

export function synopsis({ path, params }: CommandEntry): string {
  const flags = params.some((param) => !param.positional) ? ["[flags]"] : [];
  return [PROGRAM, path, ...params.filter((param) => param.positional).map(spell), ...flags].join(" ");
}

function section(title: string, rows: readonly Row[], columns: number): string {
  const indent = Math.max(...rows.map(([term]) => term.length)) + 4;
  const line = new RegExp(`\\S.{0,${Math.max(Math.min(columns || 100, 100) - indent, 24) - 1}}(?=\\s|$)|\\S+`, "g");
  const lines = rows.map(
    ([term, meaning]) => `  ${term}`.padEnd(indent) + (meaning.match(line) ?? []).join(`\n${" ".repeat(indent)}`),
  );
  return rows.length ? `${title}:\n${lines.join("\n")}` : "";
}

/** The help for a command, a group or, when `path` is "", the program. */
export function usage(manifest: Manifest, path: string, columns = 100): string {
  const entry = manifest.find((one) => one.path === path);
  const rows = (params: readonly ParamEntry[]) => params.map((param): Row => [spell(param), explain(param)]);
  const parts = [
    entry ? `${entry.summary}.` : "A local-first AI agent for the terminal. With no command, it starts the agent.",
  ];
  if (entry && isCommand(entry)) {
    parts.push(
      `Usage: ${synopsis(entry)}${entry.alias ? `\nAlias: ${entry.alias}` : ""}`,
      section("Arguments", rows(entry.params.filter((param) => param.positional)), columns),
      section("Flags", rows([...entry.params.filter((param) => !param.positional), ...COMMON_FLAGS]), columns),
      `Examples:\n${entry.examples.map((example) => `  ${PROGRAM} ${example}`).join("\n")}`,
    );
  } else {
    const prefix = `${PROGRAM} ${path}`.trim();
    const commands = childrenOf(manifest, path).map((child): Row => [nameOf(child), child.summary]);
    parts.push(
      `Usage: ${prefix} <command> [flags]`,
      section("Commands", commands, columns),
      entry ? "" : section("Flags", [...rows(COMMON_FLAGS), ["-v, --version", "Print the version"]], columns),
      `Run \`${prefix} <command> --help\` for flags and examples.`,
    );
  }
  return parts.filter(Boolean).join("\n\n");
}
