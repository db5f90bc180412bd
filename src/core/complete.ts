import { COMMON_FLAGS, childrenOf, descend, flagName, isCommand, type Manifest, nameOf } from "./manifest.ts";

/** What the last of `words`, which may be empty, can be completed to. */
export function complete(manifest: Manifest, words: readonly string[]): string[] {
  const begun = words.at(-1) ?? "";
  const { entry, rest } = descend(manifest, words.slice(0, -1));
  const params = entry && isCommand(entry) ? entry.params : [];
  const flags = [...params.filter(({ positional }) => !positional), ...COMMON_FLAGS];
  const awaiting = flags.find(
    (flag) => flag.schema.type !== "boolean" && [flagName(flag), `-${flag.short}`].includes(rest.at(-1) ?? ""),
  );

  let candidates: readonly unknown[];
  if (awaiting) candidates = awaiting.schema.enum ?? [];
  else if (begun.startsWith("-")) candidates = flags.map(flagName);
  else if (entry && isCommand(entry))
    candidates = params.filter(({ positional }) => positional)[rest.length]?.schema.enum ?? [];
  else candidates = rest.length ? [] : childrenOf(manifest, entry?.path ?? "").map(nameOf);
  return candidates.map(String).filter((candidate) => candidate.startsWith(begun));
}
