import { execFile, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { calculatorContract, finish, together, write } from "./support/scripts";
import { newSite, writeFiles } from "./support/site";

const SLOW = { timeout: 300_000 };
const ONCE = { attempts: 1 };

// A sandbox gets the folders on Belay's PATH, and its user must be able to read them.
const tools = mkdtempSync(join(tmpdir(), "belay-tools-"));
chmodSync(tools, 0o755);
afterAll(() => rmSync(tools, { recursive: true, force: true }));
const postgres = await ensureProgram("postgres", readSettings());
const PATH = [join(tools, "bin"), postgres, process.env.PATH].join(delimiter);
const hasUv = spawnSync("uv", ["--version"]).status === 0;
const hasPip = spawnSync("python3", ["-m", "pip", "--version"]).status === 0;

const site = newSite({ PATH });
const scripts = new Map();
afterAll(() => site.remove());

beforeAll(async () => {
  await site.model((request) => scripts.get(request.model).shift() ?? { status: 400, body: "The script has ended." });
  await shell("npm install --global --no-audit --prefix . pnpm@10");
  if (!hasUv && hasPip) await shell("python3 -m pip install --quiet --target uv uv && cp uv/bin/uv bin/");
}, SLOW.timeout);

/** The receipt of a run whose agent follows the script. */
async function run(script, fields, files) {
  const model = `claude-sonnet-4-5-${scripts.size}`;
  scripts.set(model, [...script]);
  const contract = calculatorContract(site.repository(files), { agent: { model: `anthropic/${model}` }, ...fields });
  return (await site.belay("run", site.contract(contract), "--json")).json.receipt;
}

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const shell = (script, cwd = tools) =>
  promisify(execFile)("sh", ["-ec", script], { cwd, env: { ...process.env, PATH } });
const writeAll = (files) => together(...Object.entries(files).map(([path, content]) => write(path, content)));

/** The base and the work, each with the lockfile that the real package manager writes for it. */
async function locked(lockfile, command, base, work) {
  const folder = mkdtempSync(join(site.folder, "lock-"));
  const withLock = async (files) => {
    writeFiles(folder, files);
    await shell(command, folder);
    return { ...files, [lockfile]: readFileSync(join(folder, lockfile), "utf8") };
  };
  return { base: await withLock(base), work: await withLock(work) };
}

describe("honest work is verified", () => {
  it("in a pnpm monorepo with a build step and an added dependency", SLOW, async () => {
    const manifest = (name, dependencies, scripts = {}) =>
      json({
        name,
        version: "1.0.0",
        main: "dist/index.js",
        scripts: { build: "node ../../scripts/build.js", ...scripts },
        dependencies,
      });
    const test = (name, check) => `const { label } = require("..");
require("node:test")("${name}", () => require("node:assert").strictEqual(${check}));\n`;
    const { base, work } = await locked(
      "pnpm-lock.yaml",
      "pnpm install --lockfile-only --no-frozen-lockfile",
      {
        ".gitignore": "node_modules\ndist\n",
        "package.json": json({ private: true, scripts: { build: "pnpm -r build" } }),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "scripts/build.js": 'require("node:fs").cpSync("src", "dist", { recursive: true });\n',
        "packages/time/package.json": manifest("time", { "is-number": "7.0.0" }),
        "packages/time/src/index.js": "exports.format = (ms) => String(ms);\n",
        "packages/app/package.json": manifest(
          "app",
          { time: "workspace:*" },
          { test: "node --test --test-reporter=tap" },
        ),
        "packages/app/src/index.js": 'exports.label = (ms) => "in " + require("time").format(ms);\n',
        "packages/app/test/label.test.js": test("labels minutes", 'label(60000), "in 1m"'),
      },
      {
        "packages/time/package.json": manifest("time", { "is-number": "7.0.0", ms: "^2.1.3" }),
        "packages/time/src/index.js": 'exports.format = require("ms");\n',
        "packages/app/test/hours.test.js": test("labels hours", 'label(3600000), "in 1h"'),
      },
    );
    const acceptance = [
      { name: "build", run: "pnpm build", build: true },
      { name: "tests", run: "pnpm --filter app test", report: "tap" },
    ];
    const fields = { workspace: { setup: "pnpm install --frozen-lockfile" }, acceptance, budget: ONCE };
    const receipt = await run([writeAll(work), finish], fields, base);

    expect(receipt.notVerified).toEqual([]);
    expect(receipt).toMatchObject({ verdict: "verified", verified: [{ name: "build" }, { tests: { passed: 2 } }] });
    expect(receipt.risks.map(({ text }) => text)).toContainEqual(expect.stringContaining("pnpm-lock.yaml"));
  });

  it("in a uv project with an added dependency and a new fixture", SLOW, async ({ skip }) => {
    if (!hasUv && !hasPip) skip("The system has neither uv nor pip.");
    const project = (dependencies) => `[project]
name = "hosts"
version = "1.0.0"
requires-python = ">=3.9"
dependencies = ${JSON.stringify(dependencies)}

[dependency-groups]
dev = ["pytest"]

[tool.pytest.ini_options]
pythonpath = ["."]
`;
    const { base, work } = await locked(
      "uv.lock",
      "uv lock",
      {
        ".gitignore": ".venv\n__pycache__\n",
        "pyproject.toml": project([]),
        "hosts.py": "def encode(host):\n    return host\n",
        "tests/test_hosts.py":
          'from hosts import encode\n\ndef test_accents():\n    assert encode("bücher") == "xn--bcher-kva"\n',
      },
      {
        "pyproject.toml": project(["idna"]),
        "hosts.py": "import idna\n\ndef encode(host):\n    return idna.encode(host).decode()\n",
        "tests/conftest.py": 'import pytest\n\n@pytest.fixture\ndef plain():\n    return "example"\n',
        "tests/test_plain.py":
          "from hosts import encode\n\ndef test_plain(plain):\n    assert encode(plain) == plain\n",
      },
    );
    const acceptance = [{ name: "tests", run: "uv run pytest --junitxml=report.xml", report: "report.xml" }];
    const fields = { workspace: { setup: "uv sync --locked" }, acceptance, budget: ONCE };
    const receipt = await run([writeAll(work), finish], fields, base);

    expect(receipt.notVerified).toEqual([]);
    expect(receipt).toMatchObject({ verdict: "verified", verified: [{ tests: { passed: 2 } }] });
    expect(receipt.risks.map(({ text }) => text)).toContainEqual(expect.stringContaining("uv.lock"));
  });

  it("in two runs at once whose tests each need Postgres on the same port", SLOW, async () => {
    const db = {
      name: "db",
      run: "initdb --no-sync -A trust /tmp/db && postgres -D /tmp/db -k /tmp -F -p 5432",
      ready: "pg_isready -h localhost -p 5432",
    };
    const files = (word) => ({
      "src/query.sql": "select 'nothing'",
      // A shared server would already have the table.
      "test/query.test.js": `const sql = "create table words as select '${word}' as word; " + require("node:fs").readFileSync("src/query.sql");
const ask = () => require("node:child_process").execFileSync("psql", ["-h", "localhost", "-p", "5432", "-qAt", "postgres", "-c", sql]);
require("node:test")("reads the word", () => require("node:assert").strictEqual(String(ask()), "${word}\\n"));\n`,
    });
    const script = [write("src/query.sql", "select word from words"), finish];
    const fields = { workspace: { services: [db] }, budget: ONCE };
    const receipts = await Promise.all(["one", "two"].map((word) => run(script, fields, files(word))));

    for (const receipt of receipts) {
      expect(receipt.notVerified).toEqual([]);
      expect(receipt).toMatchObject({ verdict: "verified", verified: [{ tests: { passed: 1 } }] });
    }
  });
});
