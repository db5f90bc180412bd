import { fstatSync } from "node:fs";
import { addAbortSignal } from "node:stream";
import { Failure } from "../../platform/failure.ts";
import { byteSize } from "../../platform/text.ts";

const WAIT_MS = 3000;
const MAX_BYTES = 10_000_000;

/** The text piped to us. A pipe that stays silent is given up on: many programs leave one open by accident. */
export async function readPiped(signal: AbortSignal, warn: (message: string) => void): Promise<string> {
  if (fstatSync(0).isCharacterDevice()) return "";
  const stdin = addAbortSignal(signal, process.stdin);
  let isIdle = false;
  const timer = setTimeout(() => {
    isIdle = true;
    stdin.destroy();
  }, WAIT_MS);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of stdin) {
      clearTimeout(timer);
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_BYTES)
        throw new Failure(
          "TOO_LARGE",
          `The piped input is over ${byteSize(MAX_BYTES)}.`,
          "Save it to a file, and name the file.",
        );
    }
  } catch (error) {
    if (!isIdle) throw error;
    warn(`Nothing came on standard input in ${WAIT_MS / 1000} s, so it is ignored. Add </dev/null to skip this wait.`);
  } finally {
    clearTimeout(timer);
  }
  return new TextDecoder().decode(Buffer.concat(chunks)).trimEnd();
}
