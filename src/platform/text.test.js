import fc from "fast-check";
import { expect, test } from "vitest";
import { holds, textOf } from "../../test/support/property.js";
import { coerce, splitList } from "./coerce.ts";
import { clip, oneLine, printable } from "./text.ts";

test("cutting text never halves a character", () => {
  holds(
    fc.property(textOf("a", "中", "😀", " "), fc.integer({ min: 2, max: 40 }), (text, limit) => {
      expect(clip(text, limit).isWellFormed()).toBe(true);
      expect(oneLine(text, limit).isWellFormed()).toBe(true);
      expect(oneLine(text, limit).length).toBeLessThanOrEqual(limit);
    }),
  );
});

test("printable text cannot move the cursor or reverse itself", () => {
  expect(printable("a\x1b[2K\rb\u202e\x9b\t中\r\n")).toBe("a\\u001b[2K\\u000db\\u202e\\u009b\t中\n");
});

test("a list splits at commas outside parentheses", () => {
  expect(splitList("run_shell(echo a,b), read_file ,,写作，笔记")).toEqual([
    "run_shell(echo a,b)",
    "read_file",
    "写作",
    "笔记",
  ]);
});

test("text is read as the type that a schema asks for, and only then", () => {
  const properties = {
    max_turns: { type: "integer" },
    all: { type: "boolean" },
    text: { type: "string" },
    ids: { type: "array", items: { type: "number" } },
  };
  const given = { maxTurns: "5", all: "False", text: "12", ids: "[1, 2]", unset: null };
  expect(coerce(given, { properties })).toEqual({ max_turns: 5, all: false, text: "12", ids: [1, 2] });
  expect(coerce("5 apples", { type: "integer" })).toBe("5 apples");
  expect(coerce("constructor", { type: "boolean" })).toBe("constructor");
});
