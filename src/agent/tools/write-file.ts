import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { arg } from "../../core/action.ts";
import { fileNeed } from "../../core/policy.ts";
import { Failure } from "../../platform/failure.ts";
import { rewriteFile } from "../../platform/files.ts";
import { realPath } from "../../platform/paths.ts";
import { filledText } from "../../platform/schema.ts";
import { count } from "../../platform/text.ts";
import { refuseArtefacts } from "../files/artefacts.ts";
import { inStyleOf } from "../files/replace.ts";
import { currentVersion, openTextFile } from "../files/text-file.ts";
import { defineTool } from "../tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  summary: "Create a file, or replace all of one that you have read.",
  input: { path: arg(filledText), content: arg(z.string()) },
  effects: ["write"],
  needs: ({ path }, { paths }) => [fileNeed("write", path, paths)],
  preview: ({ path, content }) => ({ subject: path, change: content.trimEnd().replace(/^/gm, "+ ") }),
  async run({ path, content }, ctx) {
    const target = realPath(path, ctx.paths.cwd);
    const summary = count(content ? content.replace(/\n$/, "").split("\n").length : 0, "line");
    if (!existsSync(target)) {
      refuseArtefacts(content);
      rewriteFile(target, Buffer.from(content));
      ctx.workspace.seen.set(target, currentVersion(target));
      return { text: `Created ${path} (${summary}).`, summary };
    }
    const file = await openTextFile(target, ctx);
    if (!file.isSeen && file.text) {
      const reason = ctx.workspace.seen.has(target)
        ? "has changed since you read it"
        : "exists, and you have not read it";
      throw new Failure("STALE", `Nothing was written: ${path} ${reason}.`, "Read it first.");
    }
    refuseArtefacts(content, file.text);
    file.save(inStyleOf(file.text, file.admit(content)));
    ctx.workspace.seen.set(target, currentVersion(target));
    return { text: `Replaced ${path} (${summary}).`, summary };
  },
});
