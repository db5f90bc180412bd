import * as z from "zod/mini";
import { arg, flag } from "../../../core/action.ts";
import { defineCommand, defineGroup } from "../../../core/command.ts";
import { record, shortId, table } from "../../../core/views.ts";
import { filledText, positiveInt } from "../../../platform/schema.ts";
import { notes } from "./store.ts";

const name = filledText.check(z.maxLength(200));

const add = defineCommand({
  summary: "Add a note",
  input: {
    title: arg(filledText.check(z.maxLength(1000)), "The note's title"),
    content: flag(z._default(z.string().check(z.maxLength(10_000_000)), ""), "Its text", {
      short: "c",
      value: "<text>",
    }),
    tags: flag(z._default(z.array(name).check(z.maxLength(200)), []), "Its tags", { short: "t", value: "<a,b>" }),
    category: flag(z.optional(name), "Its category", { value: "<name>" }),
  },
  effects: ["write"],
  examples: [
    'note add "Release steps" -c "Tag, build, publish" -t release,ops',
    'note add 上线 -c "部署前先备份数据库" --category 运维',
  ],
  run: (note, { db }) => notes(db).add(note),
  view: ({ id, title }) => `Added note ${shortId(id)}: ${title}`,
});

const list = defineCommand({
  summary: "List notes, newest first",
  input: {
    tag: flag(z.optional(name), "Only those with this tag", { short: "t", value: "<tag>" }),
    category: flag(z.optional(name), "Only those in this category", { value: "<name>" }),
    limit: flag(z.optional(positiveInt), "At most this many", { short: "n", value: "<n>" }),
  },
  effects: ["read"],
  examples: ["note list", "note list --tag release --json"],
  run: (filter, { db }) => notes(db).list(filter),
  view: table(
    ["id", "updatedAt", "title", "tags", "category"],
    "No notes found. Add one with `chainlesschain note add`.",
  ),
});

const show = defineCommand({
  summary: "Show a note",
  input: { id: arg(filledText, "A note's id, a unique prefix of it, or its title") },
  effects: ["read"],
  examples: ['note show "Release steps"'],
  run: ({ id }, { db }) => notes(db).find(id),
  view: record("content"),
});

export default defineGroup({ summary: "Keep notes", pack: "cli-knowledge-pack", commands: { add, list, show } });
