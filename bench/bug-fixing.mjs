// How often a real model fixes the small bugs of test/support/bugs.js.
// node bench/bug-fixing.mjs blind|pointed ROUNDS BUG,BUG|all MODEL-FLAGS...
import { attempt, BUGS, PROMPTS } from "../test/support/bugs.js";
import { Scratch } from "../test/support/scratch.js";

const [prompt = "blind", rounds = "1", chosen = "all", ...modelFlags] = process.argv.slice(2);
// The user's own keys, add-ons and models are used; the sessions are stored in their data folder.
const env = {
  OLLAMA_HOST: undefined,
  HF_ENDPOINT: undefined,
  HTTPS_PROXY: undefined,
  CHAINLESSCHAIN_HOME: undefined,
  ...process.env,
};
const outcomes = [];
for (let round = 0; round < Number(rounds); round++) {
  for (const name of chosen === "all" ? Object.keys(BUGS) : chosen.split(",")) {
    const scratch = new Scratch();
    const began = performance.now();
    const { fixed, events, stderr } = await attempt(scratch, BUGS[name], PROMPTS[prompt](BUGS[name]), modelFlags, env);
    await scratch.close();
    outcomes.push(fixed);
    console.log(`${name}: ${fixed ? "fixed" : "not fixed"} in ${Math.round((performance.now() - began) / 1000)} s`);
    for (const { type, name, input, text } of events) {
      if (type === "reply") console.log(`  ${JSON.stringify(text).slice(0, 150)}`);
      if (type === "tool_call") console.log(`    ${name} ${JSON.stringify(input).slice(0, 150)}`);
    }
    if (events.at(-1)?.is_error !== false) console.log(`  ${stderr.trim()}`);
  }
}
console.log(`${outcomes.filter(Boolean).length} of ${outcomes.length} fixed`);
