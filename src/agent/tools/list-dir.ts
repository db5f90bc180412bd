import { readdirSync } from "node:fs";
import * as z from "zod/mini";
import { arg } from "../../core/action.ts";
import { fileNeed } from "../../core/policy.ts";
import { Failure } from "../../platform/failure.ts";
import { realPath } from "../../platform/paths.ts";
import { count } from "../../platform/text.ts";
import { statOrSuggest } from "../files/locate.ts";
import { defineTool } from "../tool.ts";

export const listDir = defineTool({
  name: "list_dir",
  summary: "List a folder.",
  input: { path: arg(z.optional(z.string())) },
  effects: ["read"],
  needs: ({ path }, { paths }) => [fileNeed("read", path || ".", paths)],
  preview: ({ path }) => ({ subject: path || "." }),
  run({ path }, { paths, workspace }) {
    const folder = realPath(path || ".", paths.cwd);
    if (!statOrSuggest(folder, paths.cwd).isDirectory())
      throw new Failure("USAGE", `${path} is a file.`, "Use read_file to read it.");
    const names = readdirSync(folder, { withFileTypes: true })
      .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
      .sort();
    let room = workspace.outputBytes / 2;
    const listed = names.filter((name) => {
      room -= Buffer.byteLength(name) + 1;
      return room > 0;
    });
    const more =
      listed.length < names.length
        ? `\n[${names.length - listed.length} more; use search_files with a glob to narrow them]`
        : "";
    return { text: listed.join("\n") + more || "(The folder is empty.)", summary: count(names.length, "item") };
  },
});
