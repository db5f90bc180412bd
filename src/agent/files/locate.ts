import { type BigIntStats, existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { Failure } from "../../platform/failure.ts";
import { shortPath } from "../../platform/paths.ts";
import { nearest } from "../../platform/text.ts";

/** Changes whenever the file does. */
export const versionOf = ({ ino, size, mtimeNs }: BigIntStats) => `${ino}:${size}:${mtimeNs}`;

function namesIn(folder: string): string[] {
  return statSync(folder).isDirectory() ? readdirSync(folder) : [];
}

/** The existing path that this one is probably a slip for, mending each part in turn. */
function nearMatch(path: string): string | undefined {
  if (existsSync(path)) return path;
  const folder = nearMatch(dirname(path));
  const names = folder ? namesIn(folder) : [];
  const name = nearest(basename(path), names) ?? names.find((one) => parse(one).name === parse(path).name);
  return folder && name && join(folder, name);
}

export function statOrSuggest(path: string, cwd: string): BigIntStats {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (stats) return stats;
  const match = nearMatch(path);
  const hint = match
    ? `Did you mean ${shortPath(match, cwd)}?`
    : "Use list_dir or search_files to find the right path.";
  throw new Failure("NOT_FOUND", `${shortPath(path, cwd)} does not exist.`, hint);
}

/** Reading a pipe or a device could block for ever, so only regular files pass. */
export function statFile(path: string, cwd: string): BigIntStats {
  const stats = statOrSuggest(path, cwd);
  if (stats.isFile()) return stats;
  if (stats.isDirectory())
    throw new Failure("NOT_A_FILE", `${shortPath(path, cwd)} is a folder.`, "Use list_dir to see its files.");
  throw new Failure("NOT_A_FILE", `${shortPath(path, cwd)} is not a regular file.`);
}
