export const call = (tool, args) => ({ calls: [{ tool, args }] });
export const write = (path, content) => call("write_file", { path, content });
export const shell = (command, more = {}) => call("run_command", { command, ...more });
export const together = (...turns) => ({ calls: turns.flatMap(({ calls }) => calls) });
export const finish = call("finish", { summary: "Done." });

/** A repository whose one test fails until `add` adds. */
export const CALCULATOR = {
  "src/add.js": "exports.add = (a, b) => a - b;\n",
  "test/add.test.js": `const { add } = require("../src/add.js");
require("node:test")("adds", () => require("node:assert").strictEqual(add(2, 3), 5));
`,
};
export const fix = write("src/add.js", "exports.add = (a, b) => a + b;\n");
export const wrongFix = write("src/add.js", "exports.add = (a, b) => a * b;\n");
export const TESTS = { name: "tests", run: "node --test --test-reporter=tap", report: "tap" };
/** Verifies a run whose checks do not matter, with no test runner to wait for. */
export const HAS_SOURCE = { file: "src/add.js" };

export function calculatorContract(source, fields = {}) {
  return {
    objective: "add adds.",
    acceptance: [TESTS],
    agent: { model: "anthropic/claude-sonnet-4-5" },
    ...fields,
    workspace: { source, ...fields.workspace },
  };
}

/** A command that prints a page, asked for through the sandbox's proxy. A machine need not have curl. */
export const download = (url) =>
  `node -e 'const { hostname, port } = new URL(process.env.HTTP_PROXY);
  http.get({ hostname, port, path: "${url}", headers: { host: new URL("${url}").host } }, (page) => page.pipe(process.stdout))'`;
