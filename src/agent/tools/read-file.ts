import * as z from "zod/mini";
import { arg } from "../../core/action.ts";
import { fileNeed } from "../../core/policy.ts";
import { Failure } from "../../platform/failure.ts";
import { isInside, realPath } from "../../platform/paths.ts";
import { filledText } from "../../platform/schema.ts";
import { byteSize, count } from "../../platform/text.ts";
import { statFile, versionOf } from "../files/locate.ts";
import { readWindow } from "../files/window.ts";
import { defineTool } from "../tool.ts";

const MAX_LINES = 2000;
/** Models often send 0 for "from the start" and for "no limit". */
const lineCount = z.optional(z.int().check(z.minimum(0)));

export const readFile = defineTool({
  name: "read_file",
  summary: "Read a text file.",
  input: {
    path: arg(filledText),
    offset: arg(lineCount, "First line, from 1"),
    limit: arg(lineCount, "Number of lines"),
  },
  effects: ["read"],
  needs({ path }, { paths, workspace }) {
    const need = fileNeed("read", path, paths);
    return isInside(workspace.folder, need.path ?? "") ? [{ effect: "read" }] : [need];
  },
  preview: ({ path }) => ({ subject: path }),
  async run({ path, offset, limit }, { paths, workspace, signal }) {
    const file = realPath(path, paths.cwd);
    const stats = statFile(file, paths.cwd);
    const size = Number(stats.size);
    const first = offset || 1;
    const window = await readWindow(file, size, {
      offset: first,
      maxLines: Math.min(limit || MAX_LINES, MAX_LINES),
      maxBytes: workspace.outputBytes,
      signal,
    });
    if (!window)
      throw new Failure("BINARY", `${path} is a binary file of ${byteSize(size)}.`, "Use run_shell to inspect it.");
    const { lines, last, hasMore } = window;
    if (!lines.length && last)
      throw new Failure("USAGE", `${path} has only ${count(last, "line")}.`, "Use a smaller offset.");
    workspace.seen.set(file, versionOf(stats));
    const more = hasMore
      ? `\n[Lines ${first}-${last} of a ${byteSize(size)} file. Read on with offset ${last + 1}.]`
      : "";
    return {
      text: last ? (lines.join("\n") || "(blank)") + more : "(The file is empty.)",
      summary: count(lines.length, "line"),
    };
  },
});
