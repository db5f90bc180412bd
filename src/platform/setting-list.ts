import * as z from "zod/mini";
import { filledText, httpUrl, positiveInt } from "./schema.ts";

export const PERMISSION_MODES = ["default", "acceptEdits", "plan", "bypassPermissions"] as const;

/** A permission rule: a tool or command name, and optionally a pattern in parentheses. */
export const RULE = /^([\w* -]+?)\s*(?:\((.+)\))?$/s;

const rules = z.array(
  z.string().check(
    z.trim(),
    z.regex(RULE, {
      error: ({ input }) => `must list rules such as read_file or run_shell(npm test *), not "${input}"`,
    }),
  ),
);
const seconds = positiveInt.check(z.maximum(86_400));

/** Every setting. Each is also an environment variable: `baseUrl` is CHAINLESSCHAIN_BASE_URL. */
export const SETTINGS = {
  provider: { schema: filledText, summary: "Who serves the model: ollama, local, openai and others" },
  model: { schema: filledText, summary: "The model's name; for `local`, a GGUF file or a Hugging Face name" },
  baseUrl: { schema: httpUrl, summary: "The provider's address, if not its usual one" },
  fallbackModel: { schema: filledText, summary: "A model of the same provider to use when the first is unavailable" },
  contextWindow: { schema: positiveInt.check(z.minimum(1024)), summary: "The model's context size, in tokens" },
  firstTokenTimeout: { schema: seconds, summary: "Seconds to wait for a reply to begin (300; 3600 on this machine)" },
  idleTimeout: { schema: seconds, summary: "Seconds of silence allowed inside a reply (120; 900 on this machine)" },
  permissionMode: { schema: z.enum(PERMISSION_MODES), summary: "What the agent may do without asking" },
  allowedTools: { schema: rules, summary: "Rules for calls that need no approval, such as run_shell(npm test *)" },
  disallowedTools: { schema: rules, summary: "Rules for calls that are always refused" },
  maxTurns: { schema: positiveInt, summary: "The most model replies for one prompt (no limit)" },
};

export type SettingName = keyof typeof SETTINGS;
export type SettingValues = { [Name in SettingName]?: z.output<(typeof SETTINGS)[Name]["schema"]> };

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const variableFor = (name: SettingName) => `CHAINLESSCHAIN_${name.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
