// `npm start`: set up, then run the program in the folder where the user typed the command.
import { setUp } from "./set-up.mjs";

setUp();
process.chdir(process.env.INIT_CWD ?? ".");
// npm's variables describe this checkout, and would mislead an `npm` that the agent runs in the user's project.
for (const name of [
  "npm_config_prefix",
  "npm_config_local_prefix",
  "npm_config_global_prefix",
  "npm_config_globalconfig",
])
  delete process.env[name];
await import("../dist/main.cjs");
