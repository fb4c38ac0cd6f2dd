import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { newSite, ROOT } from "./support/site";

const site = newSite();
beforeAll(site.withReadyDatabase);
afterAll(() => site.remove());

async function verified(example, file = "contract.yaml") {
  const { code, stdout, stderr } = await site.belay("run", join(ROOT, "examples", example, file), "--json");
  expect(code, stdout + stderr).toBe(0);
  const result = JSON.parse(stdout);
  expect(result.receipt).toMatchObject({ verdict: "verified", notVerified: [] });
  return result;
}

it("verifies the bug fix by a test that failed before", async () => {
  expect((await verified("bug-fix")).receipt.verified).toMatchObject([{ name: "tests", tests: { passed: 2 } }]);
});

it.runIf(FULL)("sends the article's wrong figure back, and verifies the second draft", async () => {
  const { runId, receipt } = await verified("article");
  expect(receipt.attempts).toBe(2);
  expect((await site.belay("trace", runId, "--json")).stdout).toMatch(/article.md:8 has the figure \\"12%/);
});

it.runIf(FULL)("runs the workflow's two contracts, and skips its gate", async () => {
  const { stages } = await verified("fix-and-document", "workflow.yaml");
  expect(stages.map(({ verdict, status }) => verdict ?? status)).toEqual(["verified", "verified", "skipped"]);
});

it.runIf(FULL)("verifies the record update by reading it back", async () => {
  expect((await verified("record-update")).receipt.verified).toHaveLength(2);
});

it.runIf(FULL)("verifies the web page, and saves a desktop and a phone screenshot", { timeout: 600_000 }, async () => {
  const { runId } = await verified("web-page");
  const { json: saved } = await site.belay("artifacts", runId, "--json", "--save", "shots");
  expect(saved).toMatchObject(
    ["desktop.png", "phone.png"].map((name) => ({
      name,
      check: "sign-up",
      attempt: 1,
      mediaType: "image/png",
      owner: { kind: "operator" },
      savedAs: `shots/attempt-1/sign-up/${name}`,
    })),
  );
  const widths = saved.map(({ savedAs }) => readFileSync(join(site.folder, savedAs)).readUInt32BE(16));
  expect(widths).toEqual([1280, 390]);
});
