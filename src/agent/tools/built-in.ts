import { editFile } from "./edit-file.ts";
import { listDir } from "./list-dir.ts";
import { readFile } from "./read-file.ts";
import { runShell } from "./run-shell.ts";
import { searchFiles } from "./search-files.ts";
import { writeFile } from "./write-file.ts";

/** The order is part of the prompt, which providers cache: add at the end. */
export const BUILT_IN_TOOLS = [readFile, writeFile, editFile, runShell, searchFiles, listDir];
