// Small repositories with one bug and a test that fails because of it.
import { spawnSync } from "node:child_process";

const node = (file, source, name, check) => ({
  command: "npm test",
  test: "test.js",
  source: file,
  files: {
    "package.json": '{ "type": "module", "scripts": { "test": "node test.js" } }\n',
    [file]: source,
    "test.js": `import assert from "node:assert";\nimport { ${name} } from "./${file}";\n\n${check}\nconsole.log("ok");\n`,
  },
});

const python = (module, source, name, check) => ({
  command: "python3 -B test.py",
  test: "test.py",
  source: `${module}.py`,
  files: { [`${module}.py`]: source, "test.py": `from ${module} import ${name}\n\n${check}\nprint("ok")\n` },
});

export const BUGS = {
  sum: node("math.js", "export function add(a, b) {\n  return a - b;\n}\n", "add", "assert.equal(add(2, 3), 5);"),
  largest: python(
    "stats",
    "def largest(numbers):\n    return min(numbers)\n",
    "largest",
    "assert largest([1, 7, 3]) == 7",
  ),
  parity: node(
    "parity.js",
    "export function isEven(n) {\n  return n % 2 === 1;\n}\n",
    "isEven",
    "assert.equal(isEven(4), true);\nassert.equal(isEven(5), false);",
  ),
  area: python("shapes", "def area(width, height):\n    return width + height\n", "area", "assert area(3, 4) == 12"),
  last: node(
    "list.js",
    "export function last(items) {\n  return items[items.length];\n}\n",
    "last",
    "assert.equal(last([1, 2, 3]), 3);\nassert.equal(last([9]), 9);",
  ),
};

export const PROMPTS = {
  blind: ({ command }) => `\`${command}\` fails. Find the bug and fix it.`,
  pointed: ({ command, source }) => `\`${command}\` fails because of a bug in ${source}. Read that file and fix it.`,
};

/** Lets the agent loose on a bug. It is fixed if the test, put back as it was, passes. */
export async function attempt(scratch, { command, test, files }, prompt, modelFlags, env) {
  for (const [name, content] of Object.entries(files)) scratch.put(name, content);
  const permissions = ["--permission-mode", "acceptEdits", "--allowed-tools", `run_shell(${command})`];

  const args = ["-p", prompt, ...modelFlags, ...permissions, "--max-turns", "8", "--output-format", "stream-json"];
  const { stdout, stderr } = await scratch.run(args, { env });
  scratch.put(test, files[test]);
  const events = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { fixed: spawnSync(command, { cwd: scratch.cwd, shell: true }).status === 0, events, stderr };
}
