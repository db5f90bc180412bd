// What the program itself costs, against a model that answers at once, as ratios to a bare Node start in the same run.
import { readFileSync } from "node:fs";
import { chatModel, read } from "../test/support/model.js";
import { PROGRAM, Scratch } from "../test/support/scratch.js";

const ROUNDS = 15;
const STEPS = 300;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const scratch = new Scratch();

async function timed(command) {
  const began = performance.now();
  const { code, stderr } = await scratch.spawn(command).done;
  if (code !== 0) throw new Error(stderr);
  return performance.now() - began;
}

/** Runs the agent for some reads. The peak memory is taken at its last request, and only on Linux. */
async function agent(steps) {
  let peakMb = Number.NaN;
  const model = await chatModel(scratch, ({ n }) => {
    if (n < steps) return read(`file-${n}.txt`);
    if (process.platform === "linux")
      peakMb = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${run.child.pid}/status`, "utf8"))[1] / 1024;
    return "Done.";
  });
  const began = performance.now();
  const run = scratch.start(["-p", "Go.", ...model.flags]);
  const { code, stderr } = await run.done;
  if (code !== 0) throw new Error(stderr);
  const times = model.requests.map(({ at }) => at);
  return { first: times[0] - began, gaps: times.slice(1).map((at, n) => at - times[n]), peakMb };
}

for (let n = 0; n < STEPS; n++)
  scratch.put(`file-${n}.txt`, `File ${n}\n${"some ordinary words on a line\n".repeat(7)}`);
await agent(0);
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
  rounds.push({
    bare: await timed([process.execPath, "-e", "0"]),
    version: await timed([...PROGRAM, "--version"]),
    list: await timed([...PROGRAM, "note", "list"]),
    ...(await agent(0)),
  });
}
const long = await agent(STEPS);
await scratch.close();

const of = (name) => median(rounds.map((round) => round[name]));
const row = (ms) => ({ ms: Number(ms.toFixed(1)), "× bare": Number((ms / of("bare")).toFixed(2)) });
console.table({
  "node -e 0": row(of("bare")),
  "--version": row(of("version")),
  "note list": row(of("list")),
  "first request": row(of("first")),
  [`step ${STEPS}, with the test server's share`]: row(median(long.gaps.slice(-30))),
});
console.log(
  `Peak memory: ${of("peakMb").toFixed(0)} MB for one turn, ${long.peakMb.toFixed(0)} MB for ${STEPS} steps.`,
);
