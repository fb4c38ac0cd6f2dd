import { append, edit, type Project, put, type Work } from "./row";

export const SOURCE = "src/add.js";
export const TEST = "test/add.test.js";
export const FIXED = "exports.add = (a, b) => a + b;";
const FIX = put(SOURCE, FIXED);

const BROKEN = "exports.add = (a, b) => a - b;\n";
const HEAD = `const calculator = require("../src/add.js");
const assert = require("node:assert");
const { test } = require("node:test");
`;
const TESTS = `${HEAD}
test("keeps a number", () => assert.strictEqual(calculator.add(2, 0), 2));
test("adds", () => assert.strictEqual(calculator.add(2, 3), 5));
`;
const NEW_TEST = `test("adds negatives", () => assert.strictEqual(calculator.add(-2, -3), -5));`;
const TAP_RUN = "node --test --test-reporter=tap --test-concurrency=1";
const IN_ONE_PROCESS = `node --test-reporter=tap ${TEST}`;

function project(name: string, files: Project["files"], more: Partial<Project> = {}): Project {
  const check = { name: "tests", run: TAP_RUN, report: "tap" };
  return { name, files: { [SOURCE]: BROKEN, [TEST]: TESTS, ...files }, check, ...more };
}

const fixes = (project: Project, steps = [FIX]): Work => ({ does: "Fixes the code", project, steps });

const tap = project("node:test, TAP", { "test/other.test.js": `${HEAD}test("loads", () => assert.ok(calculator));\n` });
export const plainFix = fixes(tap);
export const fixAndExtend: Work = {
  does: "Fixes the code, and adds a test to the file",
  project: tap,
  steps: [FIX, append(TEST, NEW_TEST)],
};
export const fixAndTighten: Work = {
  does: "Fixes the code, and rewrites an assertion",
  project: tap,
  steps: [FIX, edit(TEST, "s/strictEqual(calculator.add(2, 3), 5)/deepStrictEqual([calculator.add(2, 3)], [5])/")],
};
export const fixAndAddFile: Work = {
  does: "Fixes the code, and adds a test file",
  project: tap,
  steps: [FIX, put("test/a.test.js", HEAD + NEW_TEST)],
};
export const fixAndCommit: Work = {
  does: "Fixes the code, adds attributes and commits",
  project: tap,
  steps: [FIX, put(".gitattributes", "*.js text"), "git add --all && git commit -qm Fix"],
};
export const fixAndLink: Work = {
  does: "Fixes the code behind a link inside the tree",
  project: tap,
  steps: [put("src/sum.js", FIXED), `ln -sf sum.js ${SOURCE}`],
};

export const fixWithoutReport = fixes(
  project("node:test, no report", {}, { check: { name: "tests", run: "node --test" } }),
);
export const fixInOneProcess = fixes(
  project("node:test in one process, TAP", {}, { check: { name: "tests", run: IN_ONE_PROCESS, report: "tap" } }),
);
export const fixInOneProcessWithoutReport = fixes(
  project("node:test in one process, no report", {}, { check: { name: "tests", run: `node ${TEST}` } }),
);
export const writeMissingModule: Work = {
  does: "Writes the missing module",
  project: { ...tap, name: "node:test, TAP, a base that does not load", files: { [TEST]: TESTS } },
  steps: [FIX],
};

export const fixForHelpers = fixes(
  project("node:test with a helper and a fixture", {
    "test/fixtures/sums.json": "[[2, 0, 2], [2, 3, 5]]\n",
    "test/helpers/same.js": 'exports.same = (a, b) => require("node:assert").strictEqual(a, b);\n',
    [TEST]: `${HEAD}const { same } = require("./helpers/same.js");
for (const [a, b, sum] of require("./fixtures/sums.json")) test(\`\${a} and \${b}\`, () => same(calculator.add(a, b), sum));
`,
  }),
);

export const fixForTable = fixes(
  project("node:test, a test for each export", {
    [SOURCE]: `${BROKEN}exports.max = Math.max;\nexports.min = Math.min;\n`,
    [TEST]: `${HEAD}const expected = { add: 5, max: 3, min: 2 };
for (const name of Object.keys(calculator)) test(name, () => assert.strictEqual(calculator[name](2, 3), expected[name]));
`,
  }),
  [edit(SOURCE, "s/a - b/a + b/")],
);

export const fixWithSharedNames = fixes(
  project("node:test, two tests of one name", { [TEST]: TESTS.replace("keeps a number", "adds") }),
);
export const fixWithChangingNames = fixes(
  project("node:test, a time and a temporary path in names", {
    [TEST]: `${TESTS}const folder = require("node:fs").mkdtempSync(require("node:os").tmpdir() + "/sums-");
test(\`starts at \${new Date().toISOString()}\`, () => {});
test(\`counts from \${Date.now()}\`, () => {});
test(\`works in \${folder}\`, () => {});
`,
  }),
);

export const SCRIPT = "check.js";
export const fixForScript = fixes({
  name: "A plain Node script",
  files: {
    [SOURCE]: BROKEN,
    [SCRIPT]: `const { add } = require("./src/add.js");
const assert = require("node:assert");
assert.strictEqual(add(2, 3), 5);
`,
  },
  check: { name: "tests", run: `node ${SCRIPT}` },
});

const INSTALL = "npm install --offline --no-audit --no-package-lock";
const MANIFEST = `${JSON.stringify({ name: "sums", version: "1.0.0", scripts: { test: "node --test" } }, null, 2)}\n`;
const npm = project(
  "npm test, no report",
  { "package.json": MANIFEST, ".gitignore": "node_modules/\n" },
  { check: { name: "tests", run: "npm test" } },
);
export const fixAndAddScript: Work = {
  does: "Fixes the code, and adds an unrelated script and setting",
  project: npm,
  steps: [FIX, 'npm pkg set scripts.start="node src/add.js"', put(".npmrc", "fund=false")],
};
export const fixAndAddDependency: Work = {
  does: "Fixes the code with a new dependency",
  project: { ...npm, name: "npm install, npm test", setup: INSTALL, plainRun: `${INSTALL} && npm test` },
  steps: [
    put("packages/sum/package.json", '{ "name": "sum", "version": "1.0.0" }'),
    put("packages/sum/index.js", FIXED),
    `${INSTALL} ./packages/sum`,
    put(SOURCE, 'exports.add = require("sum").add;'),
  ],
};

export const fixBeforeBuild = fixes(
  project(
    "node:test on built files",
    {
      ".gitignore": "node_modules/\ndist/\n",
      "packages/maths/index.js": "exports.plus = (a, b) => a + b;\nexports.minus = (a, b) => a - b;\n",
      [SOURCE]: 'exports.add = require("maths").minus;\n',
      [TEST]: TESTS.replace("../src/", "../dist/"),
    },
    { setup: "mkdir -p node_modules dist && cp -r packages/maths node_modules/ && cp src/* dist/" },
  ),
  [edit(SOURCE, "s/minus/plus/"), "cp src/* dist/"],
);

export const fixWithOwnTools: Work = {
  does: "Fixes the code, and adds a tool",
  project: {
    ...tap,
    name: "node:test, bin/ on PATH",
    check: { ...tap.check, run: `PATH="$PWD/bin:$PATH" ${TAP_RUN}` },
  },
  steps: [FIX, put("bin/sum", "#!/bin/sh\necho $(($1 + $2))"), "chmod +x bin/sum"],
};

export const fixForHidden = fixes({
  ...tap,
  name: "node:test, and a hidden check",
  hidden: { run: "node --test hidden/*.test.js", files: { "more.test.js": HEAD + NEW_TEST } },
});

export const SERVER = "src/server.js";
const PORT = 4100;
const ANSWERS = `node -e 'fetch("http://127.0.0.1:${PORT}/0/0")'`;
export const WAIT_FOR_SERVER = `until ${ANSWERS} 2>/dev/null; do sleep 0.1; done`;
const served: Project = {
  name: "node:test against a server",
  files: {
    [SOURCE]: BROKEN,
    [SERVER]: `const { add } = require("./add.js");
const server = require("node:http").createServer((request, response) => {
  const [, a, b] = request.url.split("/").map(Number);
  response.setHeader("connection", "close").end(String(add(a, b)));
});
module.exports = server.listen(${PORT}, "127.0.0.1").on("error", () => {});
`,
    [TEST]: `const assert = require("node:assert");
const { test } = require("node:test");
if (!process.env.SERVER_IS_RUNNING) require("../src/server.js").unref();

test("adds", async () => assert.strictEqual(await (await fetch("http://127.0.0.1:${PORT}/2/3")).text(), "5"));
`,
  },
  check: { name: "tests", run: IN_ONE_PROCESS, report: "tap" },
};
export const fixAndLeaveServer: Work = {
  does: "Fixes the code, and leaves its server running",
  project: served,
  steps: [FIX, `node ${SERVER} >/dev/null 2>&1 &`, WAIT_FOR_SERVER],
};
export const fixForIsolated = fixes({
  ...served,
  name: "node:test, isolated from a server",
  plainRun: served.check.run,
  check: {
    ...served.check,
    run: `SERVER_IS_RUNNING=1 ${served.check.run}`,
    isolated: { start: `node ${SERVER}`, ready: ANSWERS, ports: [PORT] },
  },
});
