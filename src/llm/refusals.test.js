import { expect, test } from "vitest";
import { parseHubName } from "./local/hub.ts";
import { providerNamed } from "./providers.ts";
import { adviceOf, refusal } from "./refusals.ts";

const endpoint = { provider: providerNamed("openai"), baseUrl: "http://127.0.0.1:1/v1", model: "m" };

test.for([
  [400, { error: "the input length exceeds the context length" }, "CONTEXT_OVERFLOW"],
  [400, [{ error: { message: "The input token count (9) exceeds the maximum" } }], "CONTEXT_OVERFLOW"],
  [400, { message: "Range of input length should be [1, 30720]" }, "CONTEXT_OVERFLOW"],
  [429, { error: { message: "Rate limit: prompt is too long for your tier" } }, "RATE_LIMITED"],
  [429, { error: { code: "insufficient_quota" } }, "NO_CREDIT"],
  [400, { error: { message: "max_tokens is too high" } }, "PROVIDER_REFUSED"],
  [422, { message: { detail: [{ type: "extra_forbidden" }] } }, "PROVIDER_REFUSED"],
  [529, { error: { type: "overloaded_error" } }, "PROVIDER_DOWN"],
  [502, "<html>Bad gateway</html>", "PROVIDER_DOWN"],
  [undefined, { message: "busy" }, "PROVIDER_DOWN"],
  [undefined, { code: 401, message: "who?" }, "BAD_KEY"],
])("status %s with %j is %s", ([status, body, code]) => {
  expect(refusal(endpoint, body, status).code).toBe(code);
});

test("the window that an overflow states is passed on", () => {
  const failure = refusal(
    endpoint,
    { error: { message: "request (9000 tokens) exceeds the available context size (8192 tokens)" } },
    400,
  );
  expect(adviceOf(failure).contextWindow).toBe(8192);
});

test("a Hugging Face name is told from a path", () => {
  expect(parseHubName("hf:owner/repo:Q8_0")).toEqual({ repo: "owner/repo", wanted: "Q8_0" });
  expect(parseHubName("https://huggingface.co/owner/repo/blob/main/sub/m.gguf")).toEqual({
    repo: "owner/repo",
    wanted: "m.gguf",
  });
  for (const path of ["models/m.gguf", "./a/b", "/a/b", "../x/y.gguf", "plain"])
    expect(parseHubName(path)).toBeUndefined();
});
