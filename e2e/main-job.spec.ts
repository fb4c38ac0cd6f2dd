import { readFileSync } from "node:fs";
import { button, downloadBy, expect, held, region, test, writeContract } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, shell, TESTS, write, wrongFix } from "./support/scripts";
import { git } from "./support/site";

test("writes a contract, watches its run, approves a call, reads the receipt and accepts", async ({ page, belay }) => {
  const firstEdit = held(wrongFix);
  const { source, text } = belay.contract(
    [
      { text: "I will read the code first.", ...call("read_file", { path: "src/add.js" }) },
      firstEdit.turn,
      finish,
      call("edit_file", { path: "src/add.js", old: "a * b", new: "a + b" }),
      shell("echo looked around"),
      call("remember", { kind: "decision", text: "Use the plus operator.", reason: "The test expects a sum." }),
      write("CHANGELOG.md", "add adds.\n"),
      finish,
    ],
    {
      name: "fix-add",
      acceptance: [TESTS],
      approval_required: [{ path: "CHANGELOG.md" }],
      workspace: { setup: "echo ready" },
    },
  );

  await test.step("a misspelt key is shown as it is typed", async () => {
    await page.goto("/");
    await page.getByRole("navigation").getByRole("link", { name: "New run" }).click();
    await expect(page.getByText("Valid", { exact: true })).toBeVisible();
    await expect(page.getByText("Configured providers: anthropic")).toBeVisible();
    await inspect(page, "editor");

    await writeContract(page, text.replace("acceptance:", "acceptence:"));
    await expect(region(page, "Problems")).toContainText('2:1 unknown key "acceptence". Did you mean "acceptance"?');
    await expect(page.locator(".cm-lintRange-error")).toHaveText("acceptence");
    await expect(button(page, "Start run")).toBeDisabled();
    await inspect(page, "editor-problem");

    await writeContract(page, text);
    await expect(
      region(page, "How each clause is held").getByRole("listitem").filter({ hasText: TESTS.run }),
    ).toContainText("Enforced");
    await button(page, "Start run").click();
  });

  await test.step("events arrive without a reload", async () => {
    await expect(region(page, "Attempt 1")).toContainText("I will read the code first.");
    await expect(page.getByText("Waiting for the model's reply.")).toBeVisible();
    await expect(region(page, "Verification 1")).toHaveCount(0);
    firstEdit.release();
    await expect(region(page, "Verification 1")).toContainText("0 passed, 1 failed");
    await expect(region(page, "Verification 1")).toContainText("6 !== 5");
    await expect(region(page, "Attempt 2")).toContainText("a + b");
    await button(page, /^Run echo looked around/).click();
    await expect(region(page, "Attempt 2")).toContainText("The command exited with code 0.");
  });

  await test.step("the held call is approved in place", async () => {
    const approval = page.getByRole("article", { name: "Approval" });
    await expect(approval).toContainText("add adds.");
    await expect(page.getByRole("link", { name: "Inbox 1 pending" })).toBeVisible();
    await inspect(page, "run-waiting");
    await button(approval, "Approve").click();
    await expect(region(page, "End")).toContainText("Verified, with 2 files changed");
    await expect(page.getByText("I will read the code first.")).toHaveCount(1);
    await button(region(page, "End"), "Details").click();
    await button(region(page, "End"), /run\.finished$/).click();
    await expect(region(page, "End")).toContainText('"type": "run.finished"');
  });

  const runId = page.url().split("/").at(-1);

  await test.step("the receipt shows its evidence and its diff", async () => {
    await page.getByRole("link", { name: "Read the receipt" }).click();
    await expect(region(page, "Verdict").getByRole("heading")).toHaveText("Verified");
    await button(region(page, "Verified"), /^tests 1 passed, 0 failed/).click();
    await button(region(page, "Verified"), "Whole output").click();
    await expect(region(page, "Verified")).toContainText("ok 1 - adds");
    await button(page, /^Attempt 1 was sent back/).click();
    await expect(page.getByText("0 passed, 1 failed, 0 skipped")).toBeVisible();
    await expect(region(page, "Changed")).toContainText("exports.add = (a, b) => a + b;");
    await expect(region(page, "Decisions")).toContainText("Use the plus operator.");
    await expect(region(page, "Approval required")).toContainText("Approved by Owner");
    await inspect(page, "receipt");

    expect(await download(page, "Markdown")).toContain("Verdict: **verified**");
    expect(JSON.parse(await download(page, "JSON"))).toMatchObject({ runId, verdict: "verified" });
    expect(await download(page, "Patch")).toContain("+exports.add = (a, b) => a + b;");
  });

  await test.step("accepting creates the branch and leaves the checkout alone", async () => {
    await button(page, "Accept").click();
    await expect(region(page, "Verdict")).toContainText("Accepted by Owner");
    await expect(region(page, "Verdict")).toContainText(`belay/${runId}`);
    expect(git(source, "show", `belay/${runId}:src/add.js`)).toBe("exports.add = (a, b) => a + b;");
    expect(git(source, "show", "HEAD:src/add.js")).toBe("exports.add = (a, b) => a - b;");
    expect(git(source, "status", "--porcelain")).toBe("");
    await inspect(page, "receipt-accepted");
  });

  await test.step("the contract can be read, and run again", async () => {
    await page.getByRole("link", { name: "Contract", exact: true }).click();
    await expect(page.getByRole("textbox", { name: "Contract" })).toContainText("name: fix-add");
    await inspect(page, "run-contract");
    await page.getByRole("link", { name: "Edit and run again" }).click();
    await expect(page.getByText(`This began as the contract of ${runId}.`)).toBeVisible();
    await expect(page.getByRole("textbox", { name: "Contract" })).toContainText(source);
  });
});

async function download(page, format) {
  await button(page, "Download").click();
  const file = await downloadBy(page.getByRole("menuitem", { name: format }));
  return readFileSync(await file.path(), "utf8");
}
