import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { button, downloadBy, expect, inFull, PHONE, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, CALCULATOR, finish, fix, TESTS, wrongFix } from "./support/scripts";
import { git, writeFiles } from "./support/site";

const READS_WELL = "The code reads well.";
const KEEPS_API = "Keep the public API as it is.";
const REPORT = "<script>window.ran = 1</script>\n";

const rule = (sentence, decision, reason, citations?) => call("rule", { sentence, decision, reason, citations });

async function pictureAt(page, size) {
  const before = page.viewportSize();
  await page.setViewportSize(size);
  await page.setContent('<body style="background: #def; font: 2rem sans-serif"><h1>Calculator</h1>2 + 3 = 5');
  const picture = await page.screenshot();
  await page.setViewportSize(before);
  return picture;
}

inFull(
  "shows a run's evidence, takes a ruling, and hands over a receipt that verifies",
  async ({ page, startRun, belay: { site } }) => {
    const quote = { source: "file", name: "src/add.js", quote: "exports.add = (a, b) => a + b;" };
    writeFiles(site.folder, {
      "judge.yaml": stringify([
        rule(2, "holds", "The export is the same.", [quote]),
        rule(1, "undecided", "A matter of taste."),
      ]),
    });
    const pictures = { name: "pictures", run: "cp -r made out", stage: "integration", artifacts: ["out/*"] };
    const { runId } = await startRun(
      [wrongFix, finish, fix, finish],
      {
        name: "judged",
        acceptance: [TESTS, pictures, READS_WELL],
        constraints: [KEEPS_API],
        judge: { model: `replay/${join(site.folder, "judge.yaml")}` },
      },
      {
        ...CALCULATOR,
        "made/desktop.png": await pictureAt(page, { width: 1280, height: 800 }),
        "made/phone.png": await pictureAt(page, PHONE),
        "made/report.html": REPORT,
      },
    );
    const verdict = region(page, "Verdict");
    const sentence = (number) => page.getByRole("article", { name: `Sentence ${number}` });
    await page.goto(`/runs/${runId}/receipt`);
    await expect(verdict.getByRole("heading")).toHaveText("Unverified");

    await test.step("passing tests are folded, and a failed one has its text", async () => {
      await button(page, /^tests 1 passed/).click();
      await expect(page.getByText("Passed: adds")).toHaveCount(0);
      await button(page, "1 passing test").click();
      await expect(page.getByText("Passed: adds")).toBeVisible();
      await expect(region(page, "Verified")).toContainText("On the base it failed");
      await button(page, /^Attempt 1 was sent back/).click();
      await expect(page.getByRole("main")).toContainText(/Failed: adds.*6 !== 5/s);
      await expect(region(page, "Cost")).toContainText("1 unsupported");
    });

    await test.step("pictures stand side by side, and a page is only downloaded", async () => {
      const [desktop, phone] = ["desktop", "phone"].map((name) => page.getByRole("img", { name: `out/${name}.png` }));
      await expect(desktop).toHaveJSProperty("naturalWidth", 1280);
      await expect(phone).toHaveJSProperty("naturalWidth", PHONE.width);
      expect((await phone.boundingBox()).y).toBe((await desktop.boundingBox()).y);

      const row = button(page, /^Download out\/report\.html/);
      await expect(row).toContainText(
        `${REPORT.length} B · sha256 ${createHash("sha256").update(REPORT).digest("hex").slice(0, 12)}`,
      );
      const file = await downloadBy(row);
      expect([file.suggestedFilename(), readFileSync(await file.path(), "utf8")]).toEqual(["report.html", REPORT]);
      expect(await page.evaluate("window.ran")).toBeUndefined();
    });

    await test.step("a person's ruling replaces the judge's, and the receipt", async () => {
      await expect(sentence(2)).toContainText(/Holds.*Scripted judge.*The export is the same\./);
      await expect(sentence(2).getByRole("blockquote")).toHaveText(quote.quote);
      await expect(region(page, "Verified")).not.toContainText(KEEPS_API);

      await button(sentence(1), "Rejected…").click();
      await expect(button(page, "Reject the sentence")).toBeDisabled();
      await page.keyboard.type("It has no comment.");
      await inspect(page, "receipt-ruling");
      await page.keyboard.press("Control+Enter");
      await expect(verdict.getByRole("heading")).toHaveText("Failed");

      await button(sentence(1), "Holds…").click();
      await page.getByLabel("Why it holds").fill("It needs none.");
      await button(page, "Rule that it holds").click();
      await expect(verdict.getByRole("heading")).toHaveText("Verified");
      await expect(verdict).toContainText(/rests on a ruling.*this receipt replaces/);
      await expect(sentence(1)).toContainText(/ruled by Owner\s*It needs none\./);
    });

    await test.step("the command on the page verifies the two downloads", async () => {
      const signature = region(page, "Signature");
      for (const name of ["Signed envelope", "Public key"]) {
        const file = await downloadBy(button(signature, name));
        await file.saveAs(join(site.folder, file.suggestedFilename()));
      }
      const [, ...args] = (await signature.getByRole("code").textContent()).split(" ");
      expect((await site.belay(...args, "--json")).json).toMatchObject({ valid: true, runId, verdict: "verified" });
    });

    await test.step("the review ends the rulings, and the trace tells them all", async () => {
      await button(page, "Accept").click();
      await expect(verdict).toContainText("Accepted by Owner");
      await expect(region(page, "Judged").getByRole("button")).toHaveCount(0);

      await page.getByRole("link", { name: "Trace" }).click();
      await expect(region(page, "End")).toContainText(/Unverified.*says failed.*no comment.*says verified/);
      await expect(page.locator("header", { hasText: runId })).toContainText("Verified");
      await expect(region(page, "Verification 2")).toContainText("A matter of taste.");
      await button(page, /^Judge 2 replies/).click();
      await expect(button(page, /^rule /)).toHaveCount(2);
      await inspect(page, "run-judged");
    });
  },
);

inFull(
  "shows attested work, with its edited test and each kind of weak check",
  async ({ page, api, belay: { site } }) => {
    const retried = { name: "retried", status: "passed", duration: 1, flaky: true };
    const source = site.repository({ ...CALCULATOR, "made.json": JSON.stringify({ results: { tests: [retried] } }) });
    git(source, "switch", "--create", "fix-add");
    writeFiles(source, {
      "src/add.js": "exports.add = (a, b) => a + b;\n",
      "test/add.test.js": `// Sums.\n${CALCULATOR["test/add.test.js"]}`,
    });
    git(source, "commit", "--all", "--message=Add");
    writeFiles(site.folder, { "private/unseen.js": "console.log(1);\n" });
    const acceptance = [
      { name: "shaky", run: "cp made.json ctrf.json", report: "ctrf.json" },
      { name: "empty", run: "echo 1..0", report: "tap" },
      { name: "unseen", run: "node private/unseen.js", hidden: { private: join(site.folder, "private") } },
      TESTS,
    ];
    const contract = stringify({ name: "elsewhere", objective: "add adds.", workspace: { source }, acceptance });
    const { runId } = await api.mutate("attestations.start", { contract, ref: "fix-add", base: "trunk" });

    await page.goto(`/runs/${runId}`);
    await expect(region(page, "End")).toBeVisible();
    await expect(region(page, "Start")).toContainText("Belay checks fix-add");
    await expect(region(page, "Attested work")).toContainText("test/add.test.js was changed");

    await page.getByRole("link", { name: "Read the receipt" }).click();
    await expect(region(page, "Verdict")).toContainText("Belay checked fix-add");
    await expect(button(region(page, "Not verified"), /^shaky/)).toContainText("Flaky");
    await expect(button(region(page, "Not verified"), /^empty/)).toContainText("No evidence");
    await expect(button(region(page, "Verified"), /^unseen/)).toContainText("Hidden from the agent");
    await inspect(page, "receipt-attested");

    await page.goto("/runs");
    await expect(page.getByRole("listitem").filter({ hasText: "elsewhere" })).toContainText("Attested");
    await expect(region(page, "Figures")).toContainText("Unsupported claims");
  },
);
