import assert from "node:assert/strict";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { stringify } from "yaml";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { startWireServer } from "@/server/models/testing/wire-server";
import { CALCULATOR, calculatorContract, finish, fix } from "../support/scripts";
import { commitAll, until, writeFiles } from "../support/site";

/** What a new user does first, with the `belay` on their PATH. */
export async function firstUse(person, installed) {
  const belay = (...args) => person.run(["belay", ...args]);
  await seeDemo(person, belay);
  await runContract(person, belay);
  // Its check runs on a thread, which loads files and packages that the bundle does not hold.
  await belay("run", join(installed, "examples", "article", "contract.yaml"));
}

async function seeDemo(person, belay) {
  const demo = person.start(["belay", "demo", "--port", "0"]);
  try {
    const [, url, runId] = await demo.printed(/Watch it at (\S+)\/runs\/(\w+)\./);
    const token = await belay("token", "create", "visitor");
    const headers = { authorization: `Bearer ${token}` };
    const get = async (path) => {
      const response = await fetch(url + path, { headers });
      assert.equal(response.status, 200, `${path}\n${demo.output.stderr}`);
      return response.json();
    };
    await belay("approve", await until(async () => (await get("/api/v1/approvals")).items[0]?.id, "an approval"));
    assert.equal((await demo.printed(/The verdict is (\w+)/))[1], "verified");
    assert.ok((await get("/api/openapi.json")).paths["/api/v1/runs"]);
    assert.match(JSON.stringify(await get("/api/v1/workflows/templates")), /factory/);
    await readReceipt(`${url}/runs/${runId}/receipt`, headers);
    assert.doesNotMatch(demo.output.stderr, /"level":"?(error|warn|40|50)|EACCES|EROFS|⚠/);
  } finally {
    await demo.stop();
  }
}

async function readReceipt(address, extraHTTPHeaders) {
  const browser = await chromium.launch({ executablePath: await ensureProgram("chromium", readSettings()) });
  try {
    const page = await browser.newPage({ extraHTTPHeaders });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("response", (response) => response.status() >= 400 && faults.push(response.url()));
    await page.goto(address, { timeout: 120_000 });
    await page.getByRole("heading", { name: "Verified", exact: true }).first().waitFor({ timeout: 120_000 });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** With no server, on a repository of the person's own, through a provider's SDK. */
async function runContract(person, belay) {
  const repository = join(person.home, "my project");
  writeFiles(repository, { ...CALCULATOR, "fix it.yaml": stringify(calculatorContract(".")) });
  commitAll(repository);
  person.own(repository);
  const provider = await startWireServer([fix, finish]);
  try {
    const options = { cwd: repository, env: provider.env };
    const { runId, verdict } = JSON.parse(await person.run(["belay", "run", "fix it.yaml", "--json"], options));
    assert.equal(verdict, "verified");
    await belay("accept", runId);
    assert.match(await person.run(["git", "show", `belay/${runId}:src/add.js`], options), /a \+ b/);
  } finally {
    await provider.close();
  }
}
