import * as z from "zod/mini";
import { arg } from "../../core/action.ts";
import { fileNeed } from "../../core/policy.ts";
import { MASK } from "../../platform/credentials.ts";
import { Failure } from "../../platform/failure.ts";
import { realPath } from "../../platform/paths.ts";
import { filledText } from "../../platform/schema.ts";
import { refuseArtefacts } from "../files/artefacts.ts";
import { replaceIn } from "../files/replace.ts";
import { openTextFile } from "../files/text-file.ts";
import { defineTool } from "../tool.ts";

const marked = (text: string, mark: string) => (text ? [text.trimEnd().replace(/^/gm, mark)] : []);

export const editFile = defineTool({
  name: "edit_file",
  summary: "Replace old_string, copied exactly from the file, with new_string.",
  input: {
    path: arg(filledText),
    old_string: arg(z.string()),
    new_string: arg(z.string()),
    replace_all: arg(z.optional(z.boolean()), "Replace every occurrence"),
  },
  effects: ["write"],
  // A failed match shows lines of the file, so an edit reads as well.
  needs: ({ path }, { paths }) => [fileNeed("write", path, paths), fileNeed("read", path, paths)],
  preview: ({ path, old_string, new_string, replace_all }) => ({
    subject: replace_all ? `${path} (every occurrence)` : path,
    change: [...marked(old_string, "- "), ...marked(new_string, "+ ")].join("\n"),
  }),
  async run({ path, old_string, new_string, replace_all = false }, ctx) {
    if (!old_string)
      throw new Failure("USAGE", "old_string is empty.", "Give the text to replace, or use write_file for a new file.");
    if (old_string === new_string)
      throw new Failure("USAGE", "old_string and new_string are the same.", "new_string must be the corrected text.");
    const file = await openTextFile(realPath(path, ctx.paths.cwd), ctx);
    if (old_string.includes(MASK)) refuseArtefacts(MASK, file.text);
    refuseArtefacts(new_string, file.text);
    const { text, count, line } = replaceIn(file.text, file.admit(old_string), file.admit(new_string), replace_all);
    if (text === file.text)
      throw new Failure(
        "NO_CHANGE",
        "That edit would change nothing.",
        "To change whitespace, copy old_string exactly.",
      );
    file.save(text);
    const summary = count === 1 ? `at line ${line}` : `in ${count} places`;
    return { text: `Edited ${path} ${summary}.`, summary };
  },
});
