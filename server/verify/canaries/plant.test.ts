import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { plantCanaries } from "./plant";

const plant = (path, source) => plantCanaries(path, Buffer.from(source));
const text = (bytes) => Buffer.from(bytes).toString();
const JEST = 'const { add } = require("../src/add");\nit("adds", () => expect(add(2, 3)).toBe(5));\n';
const PYTEST = "import calculator\n\ndef test_adds():\n    assert calculator.add(2, 3) == 5\n";

describe("plantCanaries", () => {
  it("gives fresh names of one shape each time", () => {
    const names = [plant("a.test.js", JEST), plant("a.test.js", JEST)].flatMap((it) => [...it.mustPass, it.mustFail]);
    expect(new Set(names).size).toBe(6);
    expect(names.join(" ")).toMatch(/^([A-Z][a-z]{13} ?){6}$/);
  });

  it("keeps the file's own bytes, and leaves the project's code out of the version that stands alone", () => {
    const source = Buffer.concat([
      Buffer.from("# coding: latin-1\n# caf"),
      Buffer.of(0xe9),
      Buffer.from(`\n${PYTEST}`),
    ]);
    const { appended, alone } = plant("test_a.py", source);
    expect(Buffer.from(appended).subarray(0, source.length)).toEqual(source);
    expect(text(alone)).not.toContain("calculator");
  });

  it("carries a module's marks over, since they decide whether it is selected", () => {
    const marks = "pytestmark = pytest.mark.slow";
    expect(text(plant("test_a.py", `import pytest\n${marks}\n${PYTEST}`).alone)).toContain(marks);
  });

  it.each([
    ["another language", "a_spec.rb", "it 'adds' do end"],
    ["another runner", "a.test.js", 'import test from "ava";\ntest("adds", (t) => t.pass());'],
    ["a runner of the project's own", "a.test.js", 'const { test } = require("./own");\ntest("adds", () => {});'],
    ["a helper", "test/same.js", 'exports.same = require("assert").equal;'],
    ["a Python helper", "tests/same.py", "def same(a, b):\n    assert a == b\n"],
    ["a focused test", "a.test.js", JEST.replace("it(", "it.only(")],
    ["a script that exits", "check.js", 'require("assert").ok(1);\nprocess.exit(0);'],
    ["a Python script that exits", "check.py", "import sys\nassert 1\nsys.exit(0)\n"],
    ["a module that may skip itself", "test_a.py", `numpy = pytest.importorskip("numpy")\n${PYTEST}`],
    ["a module marked to be skipped", "test_a.py", `pytestmark = pytest.mark.skipif(True, reason="")\n${PYTEST}`],
    [
      "a TestMain that may run nothing",
      "a_test.go",
      "package a\nfunc TestMain(m *testing.M) {\n\tif short {\n\t\treturn\n\t}\n}",
    ],
    ["UTF-16", "a.test.js", Buffer.from(JEST, "utf16le")],
  ])("leaves %s alone", (_name, path, source) => expect(plant(path, source)).toBeUndefined());

  it("names every canary in both versions of whatever it recognises", () => {
    const pieces = fc.constantFrom(JEST, PYTEST, "package a\n", "/*", "*/", "unittest.main()\n", "assert 1\n", "\r\n");
    const sources = fc.array(fc.oneof(pieces, fc.string({ unit: "binary" }))).map((parts) => parts.join(""));
    const property = fc.property(fc.constantFrom("a.test.ts", "test_a.py", "a_test.go"), sources, (path, source) => {
      const planting = plant(path, source);
      fc.pre(planting !== undefined);
      for (const name of [...planting.mustPass, planting.mustFail])
        expect(
          [text(planting.appended), text(planting.alone)].filter((version) => version.includes(name)),
        ).toHaveLength(2);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each(["import { test ", "\n", " ", "/* ", "{a,", "func TestMain(\n", "class A(", "it.a"])(
    "gets through a megabyte of %j",
    (piece) => {
      const source = `${piece.repeat(1_000_000 / piece.length)}\nrequire("assert");\nexports.a = 1;`;
      expect(["a.js", "a.py", "a_test.go"].flatMap((path) => plant(path, source) ?? [])).toEqual([]);
    },
  );
});
