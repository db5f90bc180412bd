import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Download } from "../../platform/download.ts";
import { errorCode, Failure } from "../../platform/failure.ts";
import { follow, textOf } from "../../platform/http.ts";
import { parseJson } from "../../platform/text.ts";
import type { Host } from "../adapter.ts";

export interface HubName {
  repo: string;
  /** A file's name, or a quantisation such as Q8_0. */
  wanted?: string;
}

const PREFERRED = ["q4_k_m", "q4_k_s", "q4_0", "q5_k_m", "q8_0"];

/** Reads `owner/repo`, `owner/repo:Q8_0` or `owner/repo/file.gguf`, with or without `hf:` or the site's address. */
export function parseHubName(model: string): HubName | undefined {
  const name = model
    .replace(/^(hf:|(https:\/\/)?(hf\.co|huggingface\.co)\/)/, "")
    .replace(/\/(resolve|blob)\/main\//, "/");
  const [, repo, quantisation, file] = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+)|\/([\w./-]+\.gguf))?$/i.exec(name) ?? [];
  return repo && !/\.gguf$/i.test(repo) ? { repo, wanted: quantisation ?? (file && basename(file)) } : undefined;
}

/** Vision projectors and models split over several files are no use here. */
const isModel = (path: string) => /\.gguf$/i.test(path) && !/mmproj|-\d{5}-of-\d{5}\./i.test(path);

function pick(paths: readonly string[], wanted: string | undefined): string | undefined {
  const models = paths.filter(isModel).sort((a, b) => a.length - b.length);
  const stem = (path: string) =>
    basename(path)
      .toLowerCase()
      .replace(/\.gguf$/, "");
  const named = (ending: string) =>
    models.find((path) => ["-", ".", "_"].some((mark) => `-${stem(path)}`.endsWith(mark + ending)));
  if (wanted) return named(stem(wanted));
  return PREFERRED.map(named).find(Boolean) ?? models[0];
}

const folderOf = (home: string, { repo }: HubName) => join(home, "models", repo);

/** The file for a name, if it has been downloaded: a model that is here needs no network. */
export function downloaded(home: string, name: HubName): string | undefined {
  try {
    const file = pick(readdirSync(folderOf(home, name)), name.wanted);
    return file && join(folderOf(home, name), file);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Finds the file for a name on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export async function locateOnHub(name: HubName, { env, paths, signal }: Host): Promise<Omit<Download, "onProgress">> {
  const hub = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const headers = env.HF_TOKEN ? { authorization: `Bearer ${env.HF_TOKEN.trim()}` } : undefined;
  const otherWays = "set HF_ENDPOINT to a mirror, or give --model the path of a GGUF file.";
  const limited = AbortSignal.any([signal, AbortSignal.timeout(30_000)]);
  const response = await follow(`${hub}/api/models/${name.repo}/tree/main?recursive=true`, {
    headers,
    signal: limited,
  }).catch((error) => {
    signal.throwIfAborted();
    throw new Failure(
      "UNREACHABLE",
      error instanceof Failure ? error.message : `${hub} did not answer.`,
      `Check the network, ${otherWays}`,
    );
  });
  const files = parseJson(await textOf(response)) as { path: string; size: number; lfs?: { oid: string } }[];
  if (response.statusCode !== 200 || !Array.isArray(files)) {
    const message = `${hub} does not offer the model ${name.repo} (HTTP ${response.statusCode}).`;
    throw new Failure("NO_MODEL", message, `Check the name, set HF_TOKEN if it is gated, ${otherWays}`);
  }
  const all = files.map(({ path }) => path);
  const file = files.find(({ path }) => path === pick(all, name.wanted));
  if (!file) {
    const others = all.filter(isModel).slice(0, 5).join(", ");
    const message = `${name.repo} has no single-file GGUF model${name.wanted ? ` that fits ${name.wanted}` : ""}.`;
    throw new Failure(
      "NO_MODEL",
      message,
      others ? `It has ${others}.` : "Choose a repository whose name ends in -GGUF.",
    );
  }
  const url = `${hub}/${name.repo}/resolve/main/${encodeURI(file.path)}`;
  return {
    url,
    headers,
    signal,
    size: file.size,
    sha256: file.lfs?.oid,
    to: join(folderOf(paths.home, name), basename(file.path)),
  };
}
