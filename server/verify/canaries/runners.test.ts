import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { plantCanaries } from "./plant";
import { answered } from "./read";

const folder = mkdtempSync(join(tmpdir(), "belay-canaries-"));
const PATH = [folder, packageRoot()].map((root) => join(root, "node_modules/.bin")).concat(process.env.PATH);
const env = { ...process.env, PATH: PATH.join(delimiter) };
const has = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

beforeAll(() => {
  const packages = ["jest@29", "mocha@10", "tape@5"];
  execFileSync("npm", [
    "install",
    "--prefix",
    folder,
    "--prefer-offline",
    "--no-audit",
    "--ignore-scripts",
    ...packages,
  ]);
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const TSC = `tsc --strict --noUnusedLocals --skipLibCheck --module nodenext --types node --typeRoots ${packageRoot()}/node_modules/@types`;
const JEST = "jest --config '{\"transform\":{}}' --no-cache";

/** The command, then a file whose own test passes and prints `own test`. */
const OWN = 'console.log("own test")';
const SAMPLES = [
  [
    "node:test, CommonJS",
    "node --test",
    "a.test.js",
    `#!/usr/bin/env node\nrequire("node:test")("a", () => ${OWN}) // last line`,
  ],
  [
    "node:test, a module",
    "node --test",
    "a.test.mjs",
    `\uFEFFimport {\r\n  describe,\r\n  it,\r\n} from "node:test";\r\nimport { equal } from "node:assert";\r\ndescribe("a", () => it("b", () => equal(${OWN}, undefined)));`,
  ],
  [
    "node:test, compiled by tsc",
    `${TSC} a.test.mts && node --test a.test.mjs`,
    "a.test.mts",
    `import assert from "node:assert/strict";\nimport test from "node:test";\ntest("a", () => assert.deepEqual(${OWN}, undefined));`,
  ],
  ["Vitest, globals", "vitest run --globals", "a.test.ts", `test("a", (): void => expect(${OWN}).toBe(undefined));`],
  [
    "Jest, globals and a demand for assertions",
    JEST,
    "a.test.js",
    `beforeEach(() => expect.hasAssertions());\ntest.each([1])("a", () => expect(${OWN}).toEqual(undefined));`,
  ],
  ["Jest, imports", JEST, "a.test.js", `const { test } = require("@jest/globals");\ntest("a", () => ${OWN});`],
  [
    "Mocha",
    "mocha a.js",
    "a.js",
    `const assert = require("assert");\ndescribe("a", () => it("b", () => assert.ok(!${OWN})));`,
  ],
  ["Mocha, TDD", "mocha --ui tdd a.js", "a.js", `suite("a", () => test("b", () => ${OWN}));`],
  ["Mocha, imports", "mocha a.mjs", "a.mjs", `import { it } from "mocha";\nit("a", () => ${OWN});`],
  ["tape", "tape a.js", "a.js", `const test = require("tape");\ntest("a", (t) => { ${OWN}; t.end(); });`],
  ["tape, a module", "node a.mjs", "a.mjs", `import test from "tape";\ntest("a", async () => ${OWN});`],
  [
    "a script that works asynchronously",
    "node a.mjs",
    "a.mjs",
    `import assert from "node:assert";\nsetTimeout(() => assert.equal(${OWN}, undefined), 1);`,
  ],
  [
    "unittest, with a bare main()",
    "python3 a.py",
    "a.py",
    'import unittest\nclass A(unittest.TestCase):\n\tdef test_a(self):\n\t\tself.assertIsNone(print("own test"))\nunittest.main()',
  ],
  [
    "a Python script",
    "python3 a.py",
    "a.py",
    'def main():\n  assert not print("own test")\nif __name__ == "__main__":\n  main()',
  ],
  [
    "Go, with a build tag and no import of testing",
    'go mod init a && test -z "$(gofmt -l .)" && go test -tags slow',
    "a_test.go",
    '//go:build slow\n\n/*\npackage b\n*/\npackage a_test // A comment.\n\nimport "fmt"\n\nfunc init() { fmt.Println("own test") }\n',
  ],
];

describe.each(SAMPLES)("%s", (_name, command, path, source) => {
  const program = /^(python3|go) /.exec(command)?.[1];

  it("answers both versions, and fails nothing but the canary", ({ skip }) => {
    if (program && !has(program)) skip(`${program} is not installed.`);
    const planting = plantCanaries(path, Buffer.from(source));
    for (const version of ["alone", "appended"]) {
      const cwd = mkdtempSync(join(folder, "project-"));
      writeFileSync(join(cwd, "package.json"), "{}");
      writeFileSync(join(cwd, path), planting[version]);
      const { status, stdout: output } = spawnSync("sh", ["-c", `exec 2>&1; ${command}`], {
        cwd,
        env,
        encoding: "utf8",
      });
      expect(answered(planting, { exitCode: status, output, cases: [] }), output).toBe(true);
      expect(/own test$/m.test(output), output).toBe(version === "appended");
      if (planting.mustPass.length > 0)
        expect(output).toMatch(/fail +1\b|\b1 fail|failures=1|^-+ FAIL: \w+.*\n.*\nFAIL/m);
    }
  });
});
