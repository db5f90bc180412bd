import { createHash, randomBytes } from "node:crypto";
import { expect } from "vitest";
import { test } from "../../test/support/fixture.js";
import { serve } from "../../test/support/server.js";
import { download } from "./download.ts";

const BYTES = randomBytes(300_000);
const job = (t, url, more) => ({
  url,
  to: t.path("file"),
  size: BYTES.length,
  sha256: createHash("sha256").update(BYTES).digest("hex"),
  onProgress() {},
  ...more,
});
const offsetOf = (request) => Number(/\d+/.exec(request.headers.range)?.[0] ?? 0);

test("a download goes on from an earlier part, and again each time it breaks", async ({ t }) => {
  const offsets = [];
  const { url } = await serve(t, (request, response) => {
    const from = offsetOf(request);
    offsets.push(from);
    response.writeHead(206, { "content-length": BYTES.length - from });
    response.write(BYTES.subarray(from, from + 100_000), () => setTimeout(() => response.destroy(), 100));
  });
  t.put("file.part", BYTES.subarray(0, 50_000));
  const progress = [];
  await download(job(t, url, { onProgress: (bytes) => progress.push(bytes) }));
  expect(t.bytes("file").equals(BYTES)).toBe(true);
  expect(offsets[0]).toBe(50_000);
  expect(offsets.length).toBeGreaterThan(2);
  expect(progress.at(-1)).toBe(BYTES.length);
});

test("a server that ignores the range starts the file afresh", async ({ t }) => {
  const { url } = await serve(t, (_, response) => response.end(BYTES));
  t.put("file.part", "stale");
  await download(job(t, url));
  expect(t.bytes("file").equals(BYTES)).toBe(true);
});

test("a damaged download is discarded", async ({ t }) => {
  const { url } = await serve(t, (_, response) => response.end(Buffer.alloc(BYTES.length)));
  await expect(download(job(t, url))).rejects.toThrow("damaged");
  expect([t.has("file"), t.has("file.part")]).toEqual([false, false]);
});

test("a token does not follow a redirect to another origin", async ({ t }) => {
  const tokens = [];
  const store = await serve(
    t,
    (request, response) => tokens.push(request.headers.authorization) && response.end(BYTES),
  );
  const hub = await serve(
    t,
    (request, response) =>
      tokens.push(request.headers.authorization) && response.writeHead(302, { location: store.url }).end(),
  );
  await download(job(t, hub.url, { headers: { authorization: "Bearer x" } }));
  expect(tokens).toEqual(["Bearer x", undefined]);
});
