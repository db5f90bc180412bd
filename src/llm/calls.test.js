import fc from "fast-check";
import { expect, test } from "vitest";
import { holds, textOf } from "../../test/support/property.js";
import { CallFragments } from "./call-fragments.ts";
import { settleCalls } from "./calls.ts";
import { CallScreen } from "./text-calls.ts";

const request = { tools: [{ name: "read_file" }, { name: "write_file" }], messages: [] };
const settle = (reply, more) => settleCalls({ text: "", calls: [], cutOff: false, ...reply }, { ...request, ...more });
const gist = ({ calls }) => calls.map(({ name, input, problem }) => (problem ? "problem" : [name, input]));
const READ = '{"name": "read_file", "arguments": {"path": "a"}}';
const read = ["read_file", { path: "a" }];

test("calls come back whole however a server cuts, numbers and names them", () => {
  const calls = fc.array(
    fc.record({ name: fc.constantFrom("read_file", "write_file"), path: textOf("a", "{", "}", '"', " ") }),
    { minLength: 1, maxLength: 3 },
  );
  const habits = fc.record({
    index: fc.constantFrom("own", "zero", "none"),
    id: fc.constantFrom("first", "every", "shared", "none", "fresh"),
    repeatsName: fc.boolean(),
    size: fc.integer({ min: 1, max: 60 }),
  });
  holds(
    fc.property(calls, habits, (wanted, { index, id, repeatsName, size }) => {
      fc.pre(!(repeatsName && id === "fresh"));
      const fragments = new CallFragments();
      for (const [n, { name, path }] of wanted.entries()) {
        const json = JSON.stringify({ path });
        for (let at = 0; at < json.length; at += size) {
          fragments.add({
            index: { own: n, zero: 0 }[index],
            id: { first: at ? undefined : `c${n}`, every: `c${n}`, shared: "c", fresh: `c${n}-${at}` }[id],
            function: { name: at && !repeatsName ? undefined : name, arguments: json.slice(at, at + size) },
          });
        }
      }
      const settled = settle({ calls: fragments.calls });
      expect(gist(settled)).toEqual(wanted.map(({ name, path }) => [name, { path }]));
      expect(new Set(settled.calls.map((call) => call.id)).size).toBe(wanted.length);
    }),
    2000,
  );
});

test("interleaved pieces, and a placeholder before the arguments", () => {
  const fragments = new CallFragments();
  const pieces = [
    [0, "read_file", "{}"],
    [1, "read_file", '{"path":'],
    [0, "", '{"path":"a"}'],
    [1, "", '"a"}'],
  ];
  for (const [index, name, text] of pieces) fragments.add({ index, function: { name, arguments: text } });
  expect(gist(settle({ calls: fragments.calls }))).toEqual([read, read]);
});

test("empty, doubly encoded and misnamed calls are recovered; broken ones are not mended", () => {
  const one = (name, given, cutOff) => settle({ calls: [{ name, arguments: given }], cutOff }).calls[0];
  expect(one("read_file", "")).toMatchObject({ input: {}, problem: undefined });
  expect(one("functions.ReadFile", JSON.stringify('{"path":"a"}'))).toMatchObject({
    name: "read_file",
    input: { path: "a" },
  });
  expect(one("read_file", '{"path":"a').problem).toMatch(/valid JSON/);
  expect(one("read_file", '{"path":"a', true).problem).toMatch(/Split/);
  expect(one("no such tool!", "{}").name).toBe("no_such_tool_");
});

test("an id that the session has used is replaced", () => {
  const { calls } = settle(
    { calls: [{ id: "call_0", name: "read_file" }] },
    { messages: [{ role: "tool", callId: "call_0" }] },
  );
  expect(calls[0].id).toMatch(/^\w{9}$/);
});

test.for([
  [`<tool_call>\n${READ}\n</tool_call>`, [read]],
  [`I will look.\n<tool_call>${READ}</tool_call>\n<tool_call>${READ}</tool_call>`, [read, read]],
  [`I would like to format example.js:\n<tool_call>${READ}</tool_call>`, [read]],
  [`<tool_call>[${READ}]</tool_call>`, [read]],
  [`<tool_call>${READ}`, [read]],
  [`[TOOL_CALLS] [${READ}]`, [read]],
  [READ.replace("arguments", "parameters"), [read]],
  [`\`\`\`json\n${READ}\n\`\`\``, [read]],
  ["<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>", [read]],
  ['<tool_call>{"name": "write_file", "arguments": {"content": "half', ["problem"]],
])("a call written as text is recovered: %j", ([text, calls]) => {
  expect(gist(settle({ text }))).toEqual(calls);
});

test.for([
  `You could send <tool_call>${READ}</tool_call>`,
  `<tool_call>${READ}</tool_call>\nThat is how it is done.`,
  `Like so:\n\`\`\`\n<tool_call>${READ}</tool_call>\n\`\`\``,
  `Here is an example:\n<tool_call>${READ}</tool_call>`,
  `调用格式如下：\n<tool_call>${READ}</tool_call>`,
  `The JSON is:\n\`\`\`json\n${READ}\n\`\`\``,
  `<tool_call>${READ.replace("read_file", "launch")}</tool_call>`,
  '{"name": "read_file"}',
])("an example stays text: %j", (text) => {
  expect(settle({ text })).toEqual({ content: text, calls: [] });
});

test("a side call, which is offered no tools, makes none", () => {
  expect(settle({ text: READ, calls: [{ name: "read_file" }] }, { tools: [] }).calls).toEqual([]);
});

test("streaming shows prose at once and never the text of a call", () => {
  const shownOf = (text, size) => {
    const screen = new CallScreen();
    return text
      .match(new RegExp(`.{1,${size}}`, "gs"))
      .map((piece) => screen.pass(piece))
      .join("");
  };
  for (const size of [1, 2, 5, 100]) {
    expect(shownOf(`Looking.\n<tool_call>${READ}</tool_call>`, size)).toBe("Looking.\n");
    expect(shownOf(READ, size)).toBe("");
    expect(shownOf("a <b>\n<div>\n```js\nx", size)).toBe("a <b>\n<div>\n```js\nx");
  }
});
