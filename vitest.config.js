import { defineConfig } from "vitest/config";

const markdownAsText = {
  name: "markdown-as-text",
  transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : null),
};

const project = (name, include, options) => ({ plugins: [markdownAsText], test: { name, include, ...options } });

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("default", ["src/**/*.test.js", "test/scenarios/*.test.js"], { testTimeout: 60_000 }),
      project("interop", ["test/interop/*.test.js"], {
        testTimeout: 3_600_000,
        hookTimeout: 3_600_000,
        fileParallelism: false,
      }),
    ],
  },
});
