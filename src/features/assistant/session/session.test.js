import { mkdirSync, symlinkSync } from "node:fs";
import { expect } from "vitest";
import { test, until } from "../../../../test/support/fixture.js";
import { chatModel, shell } from "../../../../test/support/model.js";

const prompts = ({ requests }) =>
  requests[0].messages.filter(({ role }) => role === "user").map(({ content }) => content);

test("a session is listed, shown and exported by other processes", async ({ t }) => {
  await t.agent([shell("echo '```'"), "完成了"], { prompt: "修复测试" });
  const [session] = await t.json(["session", "list"]);
  expect(session).toMatchObject({ title: "修复测试", project: t.cwd, model: "scripted", messageCount: 4 });
  const { messages } = await t.json(["session", "show", session.id.slice(0, 5)]);
  expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant"]);
  expect((await t.run(["session", "export", session.id])).stdout).toContain("````\n```\n[exit code 0]\n````");

  await t.json(["session", "export", session.id, "-o", "out.jsonl"]);
  expect(
    t
      .text("out.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toEqual(messages);
  expect((await t.failure(["session", "export", session.id, "-o", "out.jsonl"])).code).toBe("CONFIRMATION_NEEDED");
});

test("a fork goes its own way, and outlives its source", async ({ t }) => {
  await t.agent(["ok"], { prompt: "first" });
  const fork = await t.json(["session", "fork", "first"]);
  await t.agent(["ok"], { prompt: "only in the source", flags: ["--session", "first"] });
  expect((await t.failure(["session", "delete", "first"])).hint).toContain("--yes");
  await t.json(["session", "delete", "first", "--yes"]);
  expect(prompts(await t.agent(["ok"], { prompt: "second", flags: ["--session", fork.id] }))).toEqual([
    "first",
    "second",
  ]);
  expect(await t.json(["session", "list"])).toMatchObject([{ id: fork.id, messageCount: 4 }]);
});

test("a resumed session keeps its own model, whatever keys there are", async ({ t }) => {
  const { requests } = await t.agent(["one", "two"], { prompt: "first" });
  await t.json(["config", "set", "provider", "deepseek"]);
  const { result } = await t.json(["session", "resume", "first", "-p", "again"], {
    env: { DEEPSEEK_API_KEY: "made-up" },
  });
  expect([result, requests.length]).toEqual(["two", 2]);
});

test("--continue knows a project by its real path, and passes over a closed session", async ({ t }) => {
  mkdirSync(t.path(".git"));
  mkdirSync(t.path("sub"));
  mkdirSync(t.path("../project-2"));
  symlinkSync(t.path("sub"), t.path("../link"));
  await t.agent(["ok"], { prompt: "parked" });
  await t.agent(["ok"], { prompt: "closed", flags: ["--no-park-on-exit"] });
  expect(prompts(await t.agent(["ok"], { prompt: "more", flags: ["-c"], cwd: t.path("../link") }))).toEqual([
    "parked",
    expect.stringMatching(/Working folder: .*project\/sub\n.*more$/s),
  ]);
  expect((await t.agent([], { flags: ["-c"], cwd: t.path("../project-2"), exit: 1 })).stderr).toContain(
    "no session to continue",
  );
});

test("a live session is locked; a killed one resumes with its calls marked, and nothing runs twice", async ({ t }) => {
  const victim = await t.startAgent([[shell("echo one"), shell("echo $$ >> pids; sleep 60"), shell("touch never")]], {
    prompt: "task",
  });
  await until(() => t.has("pids")).toBe(true);
  expect((await t.agent([], { flags: ["-c"], exit: 1 })).stderr).toContain("open in another process");
  expect((await t.failure(["session", "delete", "task", "--yes"])).code).toBe("BUSY");

  victim.child.kill("SIGKILL");
  await victim.done;
  const { results } = await t.agent(["back"], { flags: ["-c"] });
  expect(results).toEqual([
    expect.stringContaining("one"),
    expect.stringContaining("may have run in part"),
    expect.stringContaining("did not run"),
  ]);
  expect([t.text("pids").trim().split("\n").length, t.has("never")]).toEqual([1, false]);
});

test("changed rules reach the model without changing what it was sent before", async ({ t }) => {
  t.put("AGENTS.md", "Use tabs.");
  const first = await t.agent([shell("true"), "ok"]);
  t.put("AGENTS.md", "Use spaces.");
  const second = await t.agent(["ok"], { flags: ["-c"], prompt: "next" });
  const third = await t.agent(["ok"], { flags: ["-c"], prompt: "last" });
  const sent = [first, second, third].map(({ requests }) => requests.at(-1).messages);
  expect(sent[2].slice(0, sent[0].length)).toEqual(sent[0]);
  expect(sent[2].slice(0, sent[1].length)).toEqual(sent[1]);
  expect([sent[1].at(-1).content, sent[2].at(-1).content]).toEqual([
    expect.stringMatching(/Use spaces.*next$/s),
    "last",
  ]);
});

test("opening the agent and leaving stores nothing", async ({ t }) => {
  const model = await chatModel(t, []);
  expect((await t.run(model.flags, { input: "/exit\n" })).code).toBe(0);
  expect(await t.json(["session", "list"])).toEqual([]);
});
