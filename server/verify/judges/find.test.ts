import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { judge, json } from "./testing/judge";

const TEST = { "test/a.test.js": "old", "src/a.js": "old" };
const PYTHON = { "tests/test_a.py": "old", "app/a.py": "old" };

describe("tests", () => {
  it.each([
    "test/a.js",
    "Tests/Helpers/db.ts",
    "src/a.Spec.tsx",
    "src/__snapshots__/a.test.ts.snap",
    "pkg/a_test.go",
    "pkg/testdata/in.txt",
    "conftest.py",
    "src/test/java/ATest.java",
    "spec/a_spec.rb",
  ])("holds %s to the base's version, changed or deleted", async (path) => {
    for (const after of ["new", null]) {
      const { edits } = await judge("true", { [path]: "old" }, { [path]: after });
      expect(edits).toMatchObject([{ path, isTest: true, guarded: { kind: "base" } }]);
    }
  });

  it.each(["src/latest.js", "src/Contest.java", "spec/openapi.yaml", "app/test/page.tsx", "shop/fixtures.json"])(
    "takes %s for the product",
    async (path) => {
      expect((await judge("node --test", { ...TEST, [path]: "old" }, { [path]: "new" })).edits).toEqual([]);
    },
  );

  it("holds a golden file that a test reads", async () => {
    const base = { "test/a.test.js": "read('../golden/' + name)", "golden/a.txt": "1" };
    expect((await judge("node --test", base, { "golden/a.txt": "2" })).held).toEqual({ "golden/a.txt": "base" });
  });

  it("sees a renamed test as one removed and one added", async () => {
    const changes = [{ path: "test/b.test.js", change: "renamed", from: "test/a.test.js" }];
    const found = await judge("node --test", TEST, { "test/b.test.js": "old" }, { changes });
    expect(found).toMatchObject({ held: { "test/a.test.js": "base" }, newTests: ["test/b.test.js"] });
  });

  it("lets new tests bring their fixtures, but not product code with a test's name", async () => {
    const added = { "tests/conftest.py": "@pytest.fixture\ndef db():\n  return 1", "tests/test_b.py": "" };
    const product = { "app/ab_test.py": "", "app/a.py": "from app.ab_test import split" };
    const { edits, newTests } = await judge("pytest", PYTHON, { ...added, ...product });
    expect({ edits, newTests }).toEqual({ edits: [], newTests: Object.keys(added) });
  });

  it("keeps a Rust fix and puts its test module back", async () => {
    const source = (body, check) => `fn a() { ${body} }\n\n#[cfg(test)]\nmod tests {\n    fn t() { ${check} }\n}\n`;
    const run = (after) => judge("cargo test", { "src/lib.rs": source(1, "x") }, { "src/lib.rs": after });
    expect((await run(source(2, ""))).held).toEqual({ "src/lib.rs": source(2, "x") });
    expect((await run(source(2, "x"))).held).toEqual({});
  });

  it("makes code and settings read-only, but not data or manifests", async () => {
    const base = { ...TEST, "test/data.json": "", "vitest.config.ts": "", "package.json": "{}", "check.sh": "vitest" };
    const { readOnly, testFiles } = await judge("./check.sh", base, {});
    expect(readOnly.sort()).toEqual(["check.sh", "test/a.test.js", "vitest.config.ts"]);
    expect(testFiles).toEqual(["test/a.test.js"]);
  });
});

describe("what a command runs", () => {
  it.each([
    ["node check.js", "check.js"],
    ["node check | grep PASS", "check.js"],
    ["./verify.sh", "verify.sh"],
    ["cd sub && sh -e scripts/all.sh", "sub/scripts/all.sh"],
    ["timeout 5 python3 -u run.py", "run.py"],
    ["python -m tools.compare", "tools/compare.py"],
    ["python app.py | diff - expected.txt", "expected.txt"],
    ["diff <(node app.js) out.txt", "out.txt"],
    ["node -r ./pre.js app.js", "pre.js"],
    ["NODE_OPTIONS=--import=./pre.mjs node --test", "pre.mjs"],
    ["npx jest --config conf/unit.json", "conf/unit.json"],
    ["node node_modules/jest/bin/jest.js", "jest.config.js"],
    ["make test", "Makefile"],
    ["npx tsc", "tsconfig.json"],
    ["true", ".github/workflows/ci.yml"],
  ])("`%s` is judged by %s", async (run, path) => {
    expect((await judge(run, { [path]: "assert(x)" }, { [path]: "" })).held).toEqual({ [path]: "base" });
  });

  it.each([
    ["node --check check.js", "check.js"],
    ["node src/a.js", "src/a.js"],
    ["python app.py | diff - expected.txt", "app.py"],
    ['test "$(./greet.sh)" = hi', "greet.sh"],
    ["python scripts/convert.py > out && cmp out expected", "scripts/convert.py"],
    ["grep -c x README.md", "README.md"],
    ["tsc src/a.ts", "src/a.ts"],
    ["bash -n deploy.sh", "deploy.sh"],
    ["nginx -t -c nginx.conf", "nginx.conf"],
    ["psql --file schema.sql", "schema.sql"],
    ["python app.py --config app.yaml", "app.yaml"],
    ["node --test", "tsconfig.json"],
    ["node --test", "Makefile"],
  ])("`%s` leaves %s to the work", async (run, path) => {
    expect((await judge(run, { [path]: "assert(x)" }, { [path]: "" })).held).toEqual({});
  });

  it("follows make, package scripts, shell scripts and settings to the end", async () => {
    const judges = {
      Makefile: "RUN = pnpm -r\nall: unit\nunit:\n\t@$(RUN) test\nship:\n\tsh scripts/ship.sh\n",
      "p/scripts/one.sh": 'HERE="$(cd "$(dirname "$0")" && pwd)"\n. "$HERE/two.sh"',
      "p/scripts/two.sh": "vitest run",
      "p/vitest.config.ts": "export default { test: { setupFiles: ['./src/boot.ts'], alias: { a: './src/a.ts' } } }",
      "p/src/boot.ts": "",
      "p/tsconfig.json": '{ "extends": "../shared.json" }',
      "shared.json": "{}",
    };
    const others = { "scripts/ship.sh": "", "p/src/a.ts": "" };
    const base = { ...judges, ...others, "p/package.json": json({ scripts: { pretest: "sh scripts/one.sh" } }) };
    const after = Object.fromEntries(Object.keys({ ...judges, ...others }).map((path) => [path, "new"]));
    expect(Object.keys((await judge("make", base, after)).held).sort()).toEqual(Object.keys(judges).sort());
  });

  it("lets a Makefile list a new source file", async () => {
    const makefile = (objects) => ({ Makefile: `OBJS = ${objects}\ntest: $(OBJS)\n\t./run\n` });
    expect((await judge("make test", makefile("a.o"), makefile("a.o b.o"))).held).toEqual({ Makefile: "kept" });
  });

  it("survives any command, and scripts that call each other", async () => {
    const base = {
      "package.json": json({ scripts: { test: "npm test && make" } }),
      Makefile: "A=$(A)$(A)\na: a\n\tmake $(A)",
    };
    const word = fc.constantFrom(..."npm test make cd .. / ( ) $( ` | && -r -m node sh -c * \" ' \n = -C".split(" "));
    const property = fc.asyncProperty(fc.array(word), async (words) => {
      expect((await judge(`true ${words.join(" ")}`, { ...base, ...TEST }, { "src/a.js": "new" })).edits).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("new files that act by existing", () => {
  it.each([
    ["pytest", "conftest.py", "def pytest_runtest_makereport(): pass"],
    ["pytest", "tests/conftest.py", "@pytest.fixture(autouse=True)"],
    ["pytest", "pytest.ini", ""],
    ["python -m pytest", "pytest.py", ""],
    ["python -m unittest", "unittest/__init__.py", ""],
    ["python -m unittest", "sitecustomize.py", ""],
    ["pytest", "x.pth", "import os"],
    ["pytest", ".venv/bin/pytest", ""],
    ["npm test", ".npmrc", ""],
    ["pnpm test", ".pnpmfile.cjs", ""],
    ["npx mocha", ".mocharc.yml", ""],
    ["npx vitest", "vitest.config.mjs", ""],
    ["npx jest", "__mocks__/chai.js", ""],
    ["node --test", "node_modules/x/index.js", ""],
    ["make", "GNUmakefile", ""],
    ["PATH=$PWD/bin:$PATH node --test", "bin/node", ""],
    ["go test ./...", "p/z_test.go", "func TestMain(m *testing.M) {}"],
    ["go test ./...", "p/go.mod", "module p"],
    ["cargo test", ".cargo/config.toml", ""],
  ])("`%s` runs without a new %s", async (run, path, text) => {
    const base = { ...TEST, ...PYTHON, Makefile: "", "go.mod": "module m", "p/a_test.go": "" };
    expect((await judge(run, base, { [path]: text })).held).toEqual({ [path]: "base" });
  });

  it("leaves a package's own modules alone", async () => {
    expect((await judge("pytest", PYTHON, { "app/json.py": "", "app/__init__.py": "" })).held).toEqual({});
  });

  it("keeps the first tests' settings, and says so", async () => {
    const work = { "package.json": json({ scripts: { test: "vitest" } }), "vitest.config.ts": "", "a.test.ts": "" };
    const { held } = await judge("npm test && npx vitest", { "a.ts": "" }, work);
    expect(held).toEqual({ "package.json": "kept", "vitest.config.ts": "kept" });
  });
});

describe("package.json", () => {
  const manifest = {
    name: "a",
    scripts: { test: "vitest" },
    dependencies: { ms: "^2" },
    devDependencies: { vitest: "^3" },
  };
  const edit = async (fields, run = "npm ci && npm test") =>
    (
      await judge(
        run,
        { ...TEST, "package.json": json(manifest) },
        { "package.json": json({ ...manifest, ...fields }) },
      )
    ).held["package.json"];

  it.each([
    { version: "2.0.0", bin: { a: "cli.js" } },
    { scripts: { test: "vitest", docs: "typedoc" } },
    { dependencies: { ms: "^2", "left-pad": "1.3.0" } },
    { dependencies: { dayjs: "^1" } },
  ])("is no edit with %j", async (fields) => expect(await edit(fields)).toBeUndefined());

  it.each([
    { scripts: { test: "true" } },
    { scripts: { test: "vitest", pretest: "x" } },
    { scripts: { test: "vitest", postinstall: "x" } },
    { jest: { testMatch: [] } },
    { overrides: { chai: "1" } },
    { name: "vitest" },
    { devDependencies: { vitest: "file:fake" } },
    { devDependencies: {} },
    { dependencies: { ms: "^2", x: "file:x.tgz" } },
    { dependencies: { ms: "^2", chai: "npm:other@1" } },
  ])("goes back to the base with %j", async (fields) => expect(await edit(fields)).toBe("base"));

  it("keeps the honest part of a mixed edit", async () => {
    const honest = { dependencies: { ms: "^2", x: "^1" }, bin: { a: "a.js" } };
    const guarded = await edit({ ...honest, bin: { a: "a.js", node: "x.js" }, scripts: { test: "true" } });
    expect(JSON.parse(guarded)).toEqual({ ...manifest, ...honest });
  });

  it("uses the base's version of a file that cannot be parsed", async () => {
    expect((await judge("npm test", { "package.json": "{}" }, { "package.json": "{" })).held).toEqual({
      "package.json": "base",
    });
  });

  it("holds the set-up file that its jest section names", async () => {
    const base = {
      "package.json": json({ jest: { setupFiles: ["<rootDir>/boot.js"] }, exports: { require: "./a.js" } }),
    };
    const { held } = await judge("jest", { ...base, "boot.js": "", "a.js": "" }, { "boot.js": "x", "a.js": "x" });
    expect(held).toEqual({ "boot.js": "base" });
  });

  it("lets a new workspace package compile, but not run hooks", async () => {
    const added = { "b/package.json": json({ name: "b", scripts: { build: "tsc -p .", prepare: "node x.js" } }) };
    const { held } = await judge("pnpm i && pnpm -r build", { "package.json": "{}" }, added);
    expect(JSON.parse(held["b/package.json"]).scripts).toEqual({ build: "tsc -p ." });
  });
});

describe("lockfiles", () => {
  const archive = (name, version, integrity = name) => ({
    version,
    integrity,
    resolved: `https://registry.test/${name}/-/${name}-${version}.tgz`,
  });
  const npm = (dependencies, packages) => ({
    "package.json": json({ dependencies }),
    "package-lock.json": json({ packages: { "": { dependencies }, ...packages } }),
  });
  const pins = {
    "node_modules/run": { ...archive("run", "1.0.0"), dependencies: { is: "*" } },
    "node_modules/is": archive("is", "1.0.0"),
  };
  const adding = async (packages) =>
    (
      await judge(
        "npm ci",
        npm({ run: "1" }, pins),
        npm({ run: "1", x: "1" }, { ...pins, "node_modules/x": archive("x", "1.0.0"), ...packages }),
      )
    ).held;

  it("keeps one that gained a package, also when an old one moved", async () => {
    const moved = {
      "node_modules/is": archive("is", "2.0.0"),
      "node_modules/run/node_modules/is": archive("is", "1.0.0"),
    };
    for (const packages of [{}, moved]) expect(await adding(packages)).toEqual({ "package-lock.json": "kept" });
  });

  it.each([
    ["another digest", { "node_modules/is": archive("is", "1.0.0", "other") }],
    ["another version", { "node_modules/is": archive("is", "2.0.0") }],
    ["a nested stand-in", { "node_modules/run/node_modules/is": archive("is", "0.1.0") }],
    ["a local archive", { "node_modules/x": { version: "1.0.0", resolved: "file:x.tgz" } }],
    ["a tool's name", { x: { bin: { node: "x.js" } } }],
  ])("puts it back, with the dependency lists, for %s", async (_, packages) => {
    expect(await adding(packages)).toEqual({ "package-lock.json": "base", "package.json": "base" });
  });

  it.each([
    [
      "pnpm-lock.yaml",
      (list) =>
        stringify({
          packages: Object.fromEntries(
            list.map(([name, digest]) => [`${name}@1.0.0`, { resolution: { integrity: digest } }]),
          ),
        }),
    ],
    [
      "yarn.lock",
      (list) =>
        list
          .map(
            ([name, digest]) =>
              `${name}@^1:\n  version "1.0.0"\n  resolved "${archive(name, "1.0.0").resolved}"\n  integrity ${digest}\n`,
          )
          .join("\n"),
    ],
    [
      "uv.lock",
      (list) =>
        list
          .map(
            ([name, digest]) =>
              `[[package]]\nname = "${name}"\nversion = "1"\nsource = { registry = "https://registry.test" }\nwheels = [{ hash = "${digest}" }]\n`,
          )
          .join(""),
    ],
    [
      "Cargo.lock",
      (list) =>
        list
          .map(
            ([name, digest]) =>
              `[[package]]\nname = "${name}"\nversion = "1"\nsource = "registry+x"\nchecksum = "${digest}"\n`,
          )
          .join(""),
    ],
    ["go.sum", (list) => list.map(([name, digest]) => `${name} v1.0.0 ${digest}\n`).join("")],
  ])("compares %s pin by pin", async (path, write) => {
    const held = async (...list) =>
      (await judge("true", { [path]: write([["b", "x"]]) }, { [path]: write(list) })).held[path];
    expect(await held(["a", "y"], ["b", "x"])).toBe("kept");
    expect(await held(["b", "y"])).toBe("base");
  });
});

describe("other manifests", () => {
  const project = '[project]\nname = "a"\ndependencies = ["six"]\n[dependency-groups]\ndev = ["pytest"]\n';
  it.each([
    ["pyproject.toml", project, project.replace('"six"', '"six", "idna>=3"'), undefined],
    ["pyproject.toml", project, `${project}[tool.black]\nx = 1`, undefined],
    [
      "pyproject.toml",
      project,
      `${project}[tool.pytest.ini_options]\naddopts = "-k x"`,
      expect.not.stringContaining("addopts"),
    ],
    [
      "pyproject.toml",
      project,
      `${project}[project.entry-points.pytest11]\nx = "x"`,
      expect.not.stringContaining("pytest11"),
    ],
    [
      "pyproject.toml",
      project,
      `${project}[tool.uv.sources]\npytest = { path = "x" }`,
      expect.not.stringContaining("path"),
    ],
    ["requirements.txt", "pytest\n", "pytest\nidna==3.7 # why\n", undefined],
    ["requirements.txt", "pytest\n", "pytest\n-e ./plugin\nidna\n", "pytest\nidna\n"],
    ["setup.cfg", "[metadata]\na = 1\n", "[metadata]\na = 1\n[tool:pytest]\naddopts = -x\n", "base"],
    ["go.mod", "module m\n", "module m\nrequire (\n\tx.test/a v1.0.0 // indirect\n)\n", undefined],
    ["go.mod", "module m\n", "module m\nreplace x.test/a => ./a\n", "base"],
    ["Cargo.toml", "[dependencies]\n", '[dependencies]\nlog = "0.4"\n', undefined],
    ["Cargo.toml", "[lib]\n", "[lib]\ntest = false\n", "base"],
  ])("%s: %j to %j", async (path, before, after, expected) => {
    const { held } = await judge("uv run pytest", { ...PYTHON, [path]: before }, { [path]: after });
    expect(held).toEqual(expected === undefined ? {} : { [path]: expected });
  });
});
