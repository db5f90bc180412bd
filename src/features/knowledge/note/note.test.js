import { expect } from "vitest";
import { test } from "../../../../test/support/fixture.js";

test("a note comes back whole, by id, prefix or title", async ({ t }) => {
  const content = "第一行 😀\n'; DROP TABLE notes; --\n";
  const note = await t.json(["note", "add", "上线 Plan", "-c", content, "-t", "ops，发布, ops", "--category", "work"]);
  expect(note).toMatchObject({ content, tags: ["ops", "发布"], category: "work" });
  for (const name of [note.id, note.id.slice(0, 6).toUpperCase(), "上线 plan"])
    expect(await t.json(["note", "show", name])).toEqual(note);
});

test("notes list newest first, and filter", async ({ t }) => {
  await t.json(["note", "add", "one", "-t", "a"]);
  await t.json(["note", "add", "two", "-t", "ab", "--category", "c"]);
  const titles = async (...flags) => (await t.json(["note", "list", ...flags])).map(({ title }) => title);
  expect(await titles()).toEqual(["two", "one"]);
  expect([await titles("--tag", "A"), await titles("--category", "c"), await titles("-n", "1")]).toEqual([
    ["one"],
    ["two"],
    ["two"],
  ]);
});

test("a name that fits several notes, or none, is refused", async ({ t }) => {
  for (const _ of [1, 2]) await t.json(["note", "add", "same"]);
  expect(await t.failure(["note", "show", "same"])).toMatchObject({ exit: 1, code: "AMBIGUOUS" });
  expect(await t.failure(["note", "show", "%"])).toMatchObject({ exit: 1, code: "NOT_FOUND" });
});

test("a note cannot send escape codes to the terminal", async ({ t }) => {
  const { id } = await t.json(["note", "add", "\x1b[2Jtitle", "-c", "\x1b]0;x\x07"]);
  for (const args of [["list"], ["show", id]])
    expect((await t.run(["note", ...args])).stdout).toMatch(/^\P{Cc}+(\n\P{Cc}*)+$/u);
});
