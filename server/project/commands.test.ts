import { describe, expect, it } from "vitest";
import { treeOf } from "@/server/base/text-tree";
import { detectCommands } from "./commands";

const detect = (files) =>
  detectCommands(
    treeOf(Object.keys(files), async (path) =>
      Buffer.from(typeof files[path] === "string" ? files[path] : JSON.stringify(files[path])),
    ),
  );
const runs = async (files) => (await detect(files)).checks.map(({ run }) => run);
const testing = (test, more = {}) => ({ "package.json": { scripts: { test, ...more } } });

describe("a Node project", () => {
  it.each([
    [{ "package-lock.json": "" }, "npm ci --no-audit"],
    [{}, "npm install --no-audit --no-package-lock"],
    [{ "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile"],
    [{ "yarn.lock": "" }, "yarn install --frozen-lockfile"],
    [{ "yarn.lock": "__metadata:\n" }, "yarn install --immutable"],
  ])("with %j is installed by %s", async (lock, setup) => {
    expect(await detect({ "package.json": { dependencies: { ms: "2" } }, ...lock })).toMatchObject({ setup });
  });

  it.each([
    ['echo "Error: no test specified" && exit 1', []],
    ["node --test", ["npm test"]],
    ["tsc && mocha", ["npm test -- --reporter=tap"]],
    ["mocha | tee log", ["npm test"]],
    ["vitest run --reporter=dot", ["npm test"]],
    ["jest --watchAll", ["npx --no-install jest"]],
    ["nodemon --exec jest", []],
    ["react-scripts test", ["npm test -- --watchAll=false"]],
  ])("whose test script is %s gets %j", async (script, expected) => {
    expect(await runs(testing(script))).toEqual(expected);
  });

  it("leaves out a lint that rewrites files, and prefers a test script that ends", async () => {
    const scripts = { "test:ci": "jest", lint: "eslint --fix .", build: "vite build", typecheck: "tsc" };
    expect(await runs(testing("jest --watch", scripts))).toEqual([
      "npm run build",
      "npm run typecheck",
      "npm run test:ci",
    ]);
  });

  it("gets a check for each package of a workspace whose root has none", async () => {
    const { checks, ecosystems } = await detect({
      "package.json": "\ufeff{}\r\n",
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "packages/a/package.json": { scripts: { test: "vitest", build: "tsc" } },
      "packages/b/package.json": {},
    });
    expect(ecosystems).toEqual([{ name: "pnpm", folder: "", program: "pnpm" }]);
    expect(checks).toMatchObject([
      { name: "build", build: true },
      {
        name: "packages/a tests",
        run: expect.stringMatching(/^cd packages\/a && pnpm run test --run /),
        report: "packages/a/node_modules/.cache/junit.xml",
      },
    ]);
  });
});

describe("a Python project", () => {
  const UNITTEST = "import unittest\nclass A(unittest.TestCase): pass\n";

  it("with only unittest files needs no set-up", async () => {
    const { setup, checks } = await detect({ "a.py": "", "tests/test_a.py": UNITTEST });
    expect([setup, checks[0].run]).toEqual([undefined, "python3 -m unittest discover -v -s tests 2>&1"]);
  });

  it("gets the tools that it configures and does not list", async () => {
    const { setup, checks } = await detect({
      "pyproject.toml": '[project]\nname = "a"\n[project.optional-dependencies]\ntest = ["pytest>=8"]\n[tool.ruff]\n',
      "uv.lock": "",
      "tests/test_a.py": UNITTEST,
    });
    expect(setup).toBe("uv sync --locked --extra test\nuv pip install ruff");
    expect(checks.map(({ name }) => name)).toEqual(["lint", "tests"]);
  });
});

it("names each check of a mixed repository by its place, and skips examples", async () => {
  const { checks, setup, entries } = await detect({
    ...testing("node --test"),
    "go.mod": "module a\n",
    "cmd/a/main.go": "",
    "a_test.go": "",
    "my api/Cargo.toml": "[package]\n",
    "my api/Cargo.lock": "",
    "my api/.gitignore": "/target\n",
    "examples/a/package.json": { scripts: { test: "jest" } },
    Makefile: "test:\n\tgo test\n",
  });
  expect(checks.map(({ name }) => name)).toEqual(["vet", "my api types", "npm tests", "go tests", "my api tests"]);
  expect(setup).toBe("(cd 'my api' && cargo fetch --locked)");
  expect(entries).toEqual(["cmd/a/main.go"]);
});

it("falls back on a Makefile's targets, and names a manifest that it cannot parse", async () => {
  const found = await detect({ Makefile: "test := 1\nall: a\ncheck: all\n\t./a\n", "web/package.json": "{" });
  expect(found.checks.map(({ run }) => run)).toEqual(["make all", "make check"]);
  expect(found.notes).toEqual(["web/package.json cannot be parsed, so its commands are not known."]);
});
