import { button, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { CALCULATOR, call, finish, HAS_SOURCE } from "./support/scripts";

inFull(
  "writes documents and a skill, and explores the map of a run that used them",
  async ({ page, api, startRun }) => {
    await api.mutate("documents.save", { name: "money", text: "# Money\nKeep cents as integers.", owner: "Billing" });
    await page.goto("/knowledge");
    await page.getByRole("link", { name: "New document" }).click();
    await page.getByLabel("Title").fill("Rounding <b>rules</b>");
    await page.getByLabel("Text").fill("Round down.");
    await inspect(page, "document-form");
    await button(page, "Save as current").click();
    await page.getByRole("link", { name: "Edit" }).click();
    await page.getByRole("textbox", { name: "Text" }).fill("Round half up.");
    await button(page, "Save as draft").click();
    await expect(page.getByText("This version is a draft")).toBeVisible();
    await button(page, "Changes since version 1").click();
    await inspect(page, "document");
    await button(page, "Supersede").click();
    await page.getByRole("combobox", { name: "What takes its place" }).selectOption("money");
    await page.getByRole("dialog").getByRole("button", { name: "Supersede" }).click();
    await expect(page.getByText("This version is superseded by money")).toBeVisible();
    await page.getByRole("link", { name: "Documents" }).click();
    await expect(page.getByRole("list", { name: "Documents" })).toContainText("Rounding <b>rules</b> Superseded");
    await inspect(page, "documents");

    await page.goto("/knowledge?tab=skills&edit=1");
    await page.getByLabel("SKILL.md").fill("No front matter.");
    await expect(button(page, "Save")).toBeDisabled();
    await page
      .getByLabel("SKILL.md")
      .fill("---\nname: release\ndescription: Use to cut a release.\n---\nRun stamp.sh.");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "stamp.sh", mimeType: "text/plain", buffer: Buffer.from("#!/bin/sh\ndate\n") });
    await expect(page.getByRole("list", { name: "Files" })).toContainText("stamp.sh");
    await button(page, "Save").click();
    await expect(region(page, "Files")).toContainText("stamp.sh");
    await inspect(page, "skill");

    const files = {
      ...CALCULATOR,
      "package.json": JSON.stringify({ main: "src/add.js", scripts: { test: "node --test" } }),
      "AGENTS.md": "Use tabs.",
      "src/AGENTS.md": "No default exports.",
      ".claude/skills/bare/SKILL.md": "No front matter.",
    };
    const script = [call("use_skill", { name: "release" }), call("project_map", { path: "src" }), finish];
    const { runId } = await startRun(script, { acceptance: [HAS_SOURCE] }, files);
    await page.goto(`/runs/${runId}`);
    await expect(page.getByText("Instructions from src/AGENTS.md", { exact: true })).toBeVisible();
    await expect(page.getByText(/bare\/SKILL\.md does not start/)).toBeVisible();
    await inspect(page, "run-knowledge");

    await page.goto("/knowledge?tab=map");
    await expect(region(page, "Commands")).toContainText("npm test");
    await inspect(page, "map");
    await region(page, "Files and symbols").getByRole("link", { name: /^src/ }).click();
    await page.getByRole("link", { name: /^add\.js/ }).click();
    await expect(region(page, "Files and symbols")).toContainText("1: exports.add");
    await page.getByRole("searchbox", { name: "Find a symbol" }).fill("add");
    await page.keyboard.press("Enter");
    await expect(region(page, "Files and symbols")).toContainText("src/add.js:1:");
  },
);
