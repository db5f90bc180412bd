import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** The files below a folder of the checkout whose paths match, relative to the checkout and with forward slashes. */
export function filesIn(folder, pattern) {
  return readdirSync(join(root, folder), { recursive: true })
    .map((name) => `${folder}/${name.replaceAll(sep, "/")}`)
    .filter((path) => pattern.test(path))
    .sort();
}
