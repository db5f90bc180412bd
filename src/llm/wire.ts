import { Failure } from "../platform/failure.ts";
import { type Request, type Response, send, textOf } from "../platform/http.ts";
import { isRecord, parseJson } from "../platform/text.ts";
import type { Endpoint } from "./adapter.ts";
import type { ToolSpec } from "./messages.ts";
import { accepted, notThisProtocol } from "./refusals.ts";

/** Sends an authenticated request to a provider, and throws what it refuses. */
export async function call(endpoint: Endpoint, path: string, request: Request): Promise<Response> {
  const headers = endpoint.apiKey ? { authorization: `Bearer ${endpoint.apiKey}` } : undefined;
  return accepted(endpoint, await send(endpoint.baseUrl + path, { ...request, headers }));
}

/** Asks a provider a quick question about itself. */
export async function lookUp<Answer>(endpoint: Endpoint, path: string, { json, signal }: Request, timeoutMs = 15_000) {
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await call(endpoint, path, {
      json,
      signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
    });
    const answer = parseJson(await textOf(response));
    if (!isRecord(answer)) throw notThisProtocol(endpoint);
    return answer as Answer;
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Failure(
      "UNREACHABLE",
      `${endpoint.baseUrl} did not answer.`,
      "Check the address, and that the server is running.",
    );
  }
}

/** Chat Completions and Ollama declare tools alike, and some servers refuse an empty list. */
export function functionTools(tools: readonly ToolSpec[]) {
  return tools.length ? tools.map((tool) => ({ type: "function", function: tool })) : undefined;
}
