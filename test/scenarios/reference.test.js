import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reference } from "../../scripts/reference.mjs";
import { ROOT } from "../support/scratch.js";

test("docs/commands.md is current (`npm run docs` rewrites it)", async () => {
  const manifest = JSON.parse(readFileSync(join(ROOT, "dist/manifest.json"), "utf8"));
  await expect(reference(manifest)).toMatchFileSnapshot(join(ROOT, "docs/commands.md"));
});
