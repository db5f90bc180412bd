import { expect } from "vitest";
import { test } from "../support/fixture.js";
import { delta, events, refuse, shell, write } from "../support/model.js";

const PROMPT = "Port it. 不要修改 vendor/。";
const sent = ({ requests }) =>
  requests
    .at(-1)
    .messages.map(({ content }) => content)
    .join("\n");
const writing =
  (steps) =>
  ({ n }) =>
    n < steps ? write(`f${n}`, `第${n}部分 ${"word ".repeat(500)}`) : "Finished.";

test("old output is pruned before the window fills, with no call for a summary", async ({ t }) => {
  const script = ({ n }) => (n < 12 ? shell(`seq ${n}000 ${n}999`) : "Finished.");
  const run = await t.agent(script, { flags: ["--context-window", "12000"], model: { window: 12_000 } });
  expect([run.overflows, run.sideRequests.length]).toEqual([0, 0]);
  expect(run.results[0]).toContain("removed to save space");
  expect(run.results.at(-1)).toContain("11999");
});

test("summaries keep the rules and the user's words, offer no tools, and last across processes", async ({ t }) => {
  t.put("AGENTS.md", "Indent with tabs.");
  const options = { flags: ["--context-window", "6000"], model: { window: 6000 } };
  const run = await t.agent(writing(25), { ...options, prompt: PROMPT });
  expect(run.overflows).toBe(0);
  expect(run.sideRequests.length).toBeGreaterThan(1);
  expect(run.sideRequests.every(({ tools }) => tools === undefined)).toBe(true);

  const later = await t.agent(writing(12), {
    ...options,
    flags: [...options.flags, "-c"],
    prompt: "Also keep the API.",
  });
  for (const kept of ["Indent with tabs.", PROMPT, "Also keep the API.", "Notes on the earlier work."])
    expect(sent(later)).toContain(kept);
  const [{ id }] = await t.json(["session", "list"]);
  expect((await t.json(["session", "show", id])).messages.filter(({ role }) => role === "tool")).toHaveLength(37);
});

test("an overflow teaches the real window", async ({ t }) => {
  const run = await t.agent(writing(40), { prompt: PROMPT, model: { window: 7000 } });
  expect([run.stdout, run.overflows]).toEqual(["Finished.\n", 1]);
  expect(sent(run)).toContain(PROMPT);
});

test("one result larger than the window is cut down", async ({ t }) => {
  const run = await t.agent([shell("seq 100000"), "Finished."], { model: { window: 4500 } });
  expect([run.stdout, run.results[0]]).toEqual(["Finished.\n", expect.stringContaining("100000")]);
});

test.for([
  ["is empty", events(delta({ content: " " }, "stop"))],
  ["is refused", refuse(400, "no")],
])("when the summary %s, the history stays and the tries stop", async ([, summary], { t }) => {
  const run = await t.agent(writing(14), { flags: ["--context-window", "6000"], model: { summary } });
  expect(run.results).toHaveLength(14);
  expect(run.stderr.match(/The summary failed/g)).toHaveLength(2);
});

test("a prompt that cannot fit fails, and does not spoil the session", async ({ t }) => {
  const model = { window: 5000 };
  const first = await t.agent([], { prompt: "log line\n".repeat(4000), model, exit: 1 });
  expect([first.overflows, first.stderr]).toEqual([1, expect.stringContaining("Shorten the input")]);
  expect((await t.agent(["Fine."], { prompt: "Never mind.", flags: ["-c"], model })).stdout).toBe("Fine.\n");
});
