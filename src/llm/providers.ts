import { Failure } from "../platform/failure.ts";
import { didYouMean } from "../platform/text.ts";

export interface Provider {
  name: string;
  protocol: "chat-completions" | "ollama" | "local";
  baseUrl: string;
  /** Where its key may stand in the environment. None for a provider that needs no key. */
  keyVariables: readonly string[];
  /** Empty where the server's own list decides. */
  defaultModel: string;
  /** It refuses an earlier tool call that has no `reasoning_content`, even an empty one. */
  needsReasoningField?: boolean;
}

const hosted = (name: string, baseUrl: string, defaultModel: string, ...keyVariables: string[]): Provider => ({
  name,
  protocol: "chat-completions",
  baseUrl,
  keyVariables,
  defaultModel,
});

/** When nothing is configured, the first of these with a key is used. */
export const PROVIDERS: readonly Provider[] = [
  { name: "ollama", protocol: "ollama", baseUrl: "http://127.0.0.1:11434", keyVariables: [], defaultModel: "" },
  {
    name: "local",
    protocol: "local",
    baseUrl: "",
    keyVariables: [],
    defaultModel: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
  },
  hosted("anthropic", "https://api.anthropic.com/v1", "claude-sonnet-5-5", "ANTHROPIC_API_KEY"),
  // From gpt-5.4 on, this protocol refuses tools while reasoning is on.
  hosted("openai", "https://api.openai.com/v1", "gpt-5.2", "OPENAI_API_KEY"),
  {
    ...hosted("deepseek", "https://api.deepseek.com", "deepseek-flash", "DEEPSEEK_API_KEY"),
    needsReasoningField: true,
  },
  hosted("dashscope", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen-plus", "DASHSCOPE_API_KEY"),
  hosted("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-flash-latest", "GEMINI_API_KEY"),
  hosted(
    "volcengine",
    "https://ark.cn-beijing.volces.com/api/v3",
    "doubao-seed-1-6-251015",
    "VOLCENGINE_API_KEY",
    "ARK_API_KEY",
  ),
  { ...hosted("kimi", "https://api.moonshot.ai/v1", "kimi-k2.6", "MOONSHOT_API_KEY"), needsReasoningField: true },
  hosted("openrouter", "https://openrouter.ai/api/v1", "openrouter/auto", "OPENROUTER_API_KEY"),
];

/** The variables that are kept from child processes and masked in all that is stored or sent. */
export const SECRET_VARIABLES = [
  ...PROVIDERS.flatMap(({ keyVariables }) => keyVariables),
  ...["KIMI_API_KEY", "MINIMAX_API_KEY", "MISTRAL_API_KEY", "HF_TOKEN", "CHAINLESSCHAIN_PASSPHRASE"],
];

/** The name of a provider's key in the credentials file, and for `config set`. */
export const keyName = ({ name }: Provider) => `apiKey.${name}`;

export function providerNamed(given: string): Provider {
  const provider = PROVIDERS.find(({ name }) => name === given.toLowerCase());
  if (provider) return provider;
  const names = PROVIDERS.map(({ name }) => name);
  const hint = `Choose from ${names.join(", ")}; for another service, use --provider openai with its --base-url.`;
  throw new Failure("USAGE", `Unknown provider "${given}".`, didYouMean(given, names) ?? hint);
}
