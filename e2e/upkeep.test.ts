import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { finish, shell, write } from "./support/scripts";
import { git, writeFiles } from "./support/site";
import { finishedRun, saveTrigger, settledFirings } from "./support/triggers";

const manifest = (fields = {}) =>
  JSON.stringify({ name: "shop", main: "src/add.js", scripts: { test: "node --test" }, ...fields });
const testOf = (body) => `const assert = require("node:assert");\nconst { add } = require("../src/add.js");
require("node:test")("adds", () => ${body});\n`;
const SHOP = {
  "package.json": manifest(),
  ".gitignore": "node_modules\n",
  "src/add.js": "exports.add = (a, b) => a + b;\n",
  "test/add.test.js": testOf("assert.strictEqual(add(2, 3), 5)"),
};
const UNUSED = { "src/old.js": "exports.old = () => 1;\n" };
const PYTHON = {
  "shop.py": "def add(a, b):\n    return a + b\n",
  "test_shop.py":
    "import unittest\nimport shop\n\n\nclass Sums(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(shop.add(2, 3), 5)\n",
};
const RUST = {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
  ".gitignore": "target\nCargo.lock\n",
  "src/lib.rs": "pub fn add(a: u8, b: u8) -> u8 { a + b }\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }\n",
};
const withDead = (files, path, code) => ({ ...files, [path]: files[path] + code });
const restoring = (files, path) => write(path, files[path]);

// The finders and the updates come from the package registries.
describe.runIf(FULL)("upkeep", { timeout: 1_200_000 }, () => {
  const belay = useEngine();
  let projects = 0;

  /** `runs` are the scripts of the runs, one after the other. */
  async function install(template, source, ...runs) {
    const { api } = belay;
    const { id: project } = await api.projects.create.mutate({ name: `upkeep-${++projects}` });
    const agent = { model: belay.model(runs.flat()) };
    const { added, leftOut } = await api.upkeep.install.mutate({ project, source, templates: [template], agent });
    expect(leftOut).toEqual([]);
    const slowly = { timeout: 600_000, interval: 500 };
    async function fire() {
      const { id } = await api.triggers.fire.mutate({ project, name: added[0].name });
      const look = () => api.firings.get.query({ project, id });
      await expect.poll(async () => (await look()).status, slowly).not.toBe("waiting");
      const firing = await look();
      if (!firing.runId) return firing;
      const view = () => api.runs.get.query({ runId: firing.runId });
      await expect.poll(async () => (await view()).status, slowly).toMatch(/finished|waiting/);
      return { ...firing, ...(await view()) };
    }
    return { project, fire };
  }

  /** The bad result fails, the good one is verified, and once it is merged there is nothing to do. */
  async function tryBoth(template, source, { bad, fails, good }) {
    const { api } = belay;
    const attempts = { "stale-docs": 2, "dead-code": 2 }[template] ?? 3;
    const claims = Array.from({ length: attempts }, (_, attempt) => ({ text: `Done, for time ${attempt + 1}.` }));
    const { project, fire } = await install(template, source, [bad, ...claims], [good, finish]);

    const first = await fire();
    expect(first, first.detail).toMatchObject({ verdict: "failed" });
    expect(first.receipt.checks.filter(({ status }) => status === "failed")).toMatchObject([{ name: fails }]);
    expect((await fire()).detail).toContain("had not been reviewed");
    await api.runs.reject.mutate({ runId: first.runId, reason: "Wrong." });

    const second = await fire();
    expect(second.verdict, JSON.stringify(second.receipt?.notVerified ?? second)).toBe("verified");
    await api.runs.accept.mutate({ runId: second.runId });
    git(source, "merge", `belay/${second.runId}`);
    expect(await fire()).toMatchObject({ status: "skipped", detail: expect.stringContaining("nothing to do") });
    expect((await api.inbox.list.query({ project })).items).toEqual([]);
  }

  it("corrects stale docs", () => {
    const current = "See [the code](src/add.js), `test/add.test.js` and <https://example.test>. Run `npm run test`.\n";
    const stale = current.replace("src/add", "src/sum").replace("run test", "run check");
    return tryBoth("stale-docs", belay.site.repository({ ...SHOP, "README.md": stale }), {
      bad: write("README.md", stale.replace("src/sum", "src/add")),
      fails: "docs name what exists",
      good: write("README.md", current),
    });
  });

  it("removes dead JavaScript, and not live code with it", () =>
    tryBoth("dead-code", belay.site.repository({ ...SHOP, ...UNUSED }), {
      bad: shell("rm src/old.js; echo > src/add.js"),
      fails: "tests",
      good: shell("rm src/old.js"),
    }));

  it.each([
    ["Python", PYTHON, "shop.py", "\n\ndef old():\n    return 1\n"],
    ["Rust", RUST, "src/lib.rs", "fn old() {}\n"],
  ])("removes dead %s", (_, files, path, code) =>
    tryBoth("dead-code", belay.site.repository(withDead(files, path, code)), {
      bad: write(path, files[path] + code.replace("old", "older")),
      fails: "no dead code",
      good: restoring(files, path),
    }),
  );

  it("updates a lock file", () => {
    const folder = join(belay.site.folder, "locked");
    const npm = (...args) => execFileSync("npm", [...args, "--package-lock-only", "--no-audit"], { cwd: folder });
    writeFiles(folder, { "package.json": manifest() });
    npm("install", "ms@2.1.1");
    const read = (path) => [path, readFileSync(join(folder, path))];
    const files = Object.fromEntries(["package.json", "package-lock.json"].map(read));
    return tryBoth("dependencies", belay.site.repository({ ...SHOP, ...files }), {
      bad: write("src/note.js", "// Updated.\n"),
      fails: "dependencies are current",
      good: shell('cp "$HOME/upkeep/next/package-lock.json" .'),
    });
  });

  // It passes once in each sandbox, so that the test of the template is not flaky itself.
  const LEAKY = `const fs = require("node:fs");
exports.add = (a, b) => (fs.existsSync("/tmp/used") ? 0 : (fs.writeFileSync("/tmp/used", ""), a + b));\n`;

  it("mends a flaky test", () =>
    tryBoth("flaky-tests", belay.site.repository({ ...SHOP, "src/add.js": LEAKY }), {
      bad: write("src/add.js", `${LEAKY}// Mended.\n`),
      fails: "tests, 10 times over",
      good: restoring(SHOP, "src/add.js"),
    }));

  it("asks a person about a flaky test that is mended in the test itself", async () => {
    const leaky = testOf('(require("node:fs").mkdirSync("/tmp/used"), assert.strictEqual(add(2, 3), 5))');
    const source = belay.site.repository({ ...SHOP, "test/add.test.js": leaky });
    const { fire } = await install("flaky-tests", source, [restoring(SHOP, "test/add.test.js"), finish]);
    const { runId, pendingApprovals } = await fire();
    await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });
    expect((await finishedRun(belay.api, runId)).verdict).toBe("verified");
  });

  it("says which templates do not fit", async () => {
    const source = belay.site.repository({ "README.md": "# Notes\n" });
    const { added, leftOut } = await belay.api.upkeep.install.mutate({ source });
    expect(added).toMatchObject([{ name: "upkeep-stale-docs", fires: "0 5 * * mon (UTC)" }]);
    expect(leftOut).toMatchObject(Array(3).fill({ reason: expect.stringContaining("no tests") }));
  });

  it("keeps a run that found nothing out of the inbox", async () => {
    const { api, settings } = belay;
    const { id: project } = await api.projects.create.mutate({ name: "quiet" });
    // It fails the first time that it is asked, and never again.
    let asked = 0;
    const server = createServer((_, response) => response.writeHead(asked++ === 0 ? 500 : 200).end());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const host = `127.0.0.1:${server.address().port}`;
    settings.allowHosts.push(host);
    const contract = {
      name: "probe",
      objective: "Find out why it fails.",
      workspace: { network: [host] },
      acceptance: [{ run: `curl --fail --noproxy "" http://${host}/`, reruns: 0 }],
      agent: { model: belay.model([finish]) },
    };
    await api.contracts.save.mutate({ project, contract: stringify(contract) });
    await saveTrigger(api, { name: "probe", contract: "probe", on: "webhook", unless_passing: true }, project);
    await api.triggers.fire.mutate({ project, name: "probe" });
    const [{ runId }] = await settledFirings(api, "probe", 1, project);
    expect(await finishedRun(api, runId)).toMatchObject({ verdict: "verified", receipt: { changed: [] } });
    expect((await api.inbox.list.query({ project })).items).toEqual([]);
  });
});
