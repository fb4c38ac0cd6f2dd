import { parse, stringify } from "yaml";
import { FULL } from "../server/machine/testing/full";
import { button, expect, inFull, region, test, writeContract } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { CALCULATOR, call, TESTS } from "./support/scripts";

const editor = (page) => page.getByRole("textbox", { name: "Contract" });
const field = (page, name) => page.getByLabel(name, { exact: true });
const keptText = (page) => page.evaluate(() => JSON.parse(localStorage.getItem("belay-draft:new")).text);
const GOOD = { name: "drafted", objective: "add adds.", scope: ["src/**"], acceptance: [TESTS] };

inFull(
  "drafts with a model, edits in the form, completes, and compares the saved versions",
  async ({ page, belay }) => {
    const question = { question: "Should <b>strings</b> add too?", options: ["No", "Yes"], assumed: "No" };
    const { source, text } = belay.contract([
      call("propose", { contract: stringify(GOOD), questions: [question], notes: ["There is no lockfile."] }),
      call("propose", { contract: stringify({ ...GOOD, objective: "add adds strings too." }) }),
    ]);
    await page.goto("/contracts/new");

    await test.step("a draft reaches the editor only when it is confirmed", async () => {
      await button(page, "Draft with a model").click();
      const panel = region(page, "Draft with a model");
      await field(panel, "What do you want done?").fill("sums are off");
      await field(panel, "Repository").fill(source);
      await field(panel, "Model").fill(parse(text).agent.model);
      await button(panel, "Draft").click();
      await panel.getByRole("group", { name: question.question }).getByLabel("Yes").check();
      await expect(panel).toContainText("$0.0006");
      if (FULL) await inspect(page, "editor-draft");
      await button(panel, "Draft again").click();
      await expect(panel).toContainText("add adds strings too.");
      await expect(editor(page)).toContainText("fix-rounding");
      await button(panel, "Use this draft").click();
      await expect(editor(page)).toContainText("add adds strings too.");
      await button(page, "Save").click();
      await expect(page.getByText("Saved as version 1 of drafted.")).toBeVisible();
    });

    await test.step("completion gives a key and then its values", async () => {
      await writeContract(
        page,
        "# Mine\nname: drafted # kept\nx-owner: [a,  b]\nobjective: A.\nacceptance:\n  - run: npm test\n    ",
      );
      await page.keyboard.type("st");
      await page.getByRole("option", { name: "stage" }).click();
      await page.getByRole("option", { name: "types" }).click();
      await expect(editor(page)).toContainText("stage: types");
    });

    await test.step("the form changes only what is edited", async () => {
      await button(page, "Form").click();
      await field(page, "objective").press("End");
      await page.keyboard.type(" B: c");
      await field(page, "acceptance 1 stage").selectOption("unit");
      await button(page, "Add to scope").click();
      await page.getByRole("menuitem", { name: "text" }).click();
      await expect(field(page, "scope 1")).toBeFocused();
      await page.keyboard.type("/src");
      await expect(field(page, "scope 1")).toHaveAccessibleDescription(/is absolute/);
      await inspect(page, "editor-form");
      await field(page, "scope 1").fill("src/**");
      expect(await keptText(page)).toBe(
        '# Mine\nname: drafted # kept\nx-owner: [a,  b]\nobjective: "A. B: c"\nscope:\n  - src/**\nacceptance:\n  - run: npm test\n    stage: unit',
      );
    });

    await test.step("a version shows its diff, and can be taken back", async () => {
      await button(page, "Save").click();
      const versions = region(page, "Versions");
      await button(versions, /^Version 2/).click();
      await expect(versions).toContainText(/add adds strings too.*A\. B: c/s);
      await button(versions, /^Version 1/).click();
      await button(versions, "Use this version").click();
      await expect(field(page, "objective")).toHaveValue("add adds strings too.");
      await button(page, "Undo").click();
      await expect(field(page, "objective")).toHaveValue("A. B: c");
    });
  },
);

inFull("tries the checks on the base, lists known failures, and opens the saved contract", async ({ page, belay }) => {
  const { text } = belay.contract([], {
    name: "tried",
    acceptance: [TESTS, { name: "lint", run: "no-such-linter" }],
    workspace: { setup: "echo ready" },
  });
  await page.goto("/contracts/new");
  await writeContract(page, text);
  await button(page, "Save").click();
  await button(page, "Try on the base").click();
  const tried = region(page, "On the base");
  await expect(button(tried, /^tests/)).toContainText("Failed");
  await expect(button(tried, /^lint/)).toContainText("Cannot run");
  await button(tried, "List 1 known failure").click();
  await expect(tried).toContainText("The contract has changed since this try.");
  expect(parse(await keptText(page)).acceptance[0].known_failures).toEqual(["adds"]);
  await button(page, "Save").click();
  await button(region(page, "Versions"), /^Version 2/).click();
  await inspect(page, "editor-tried");

  await button(page, "Open").click();
  await page.getByRole("link", { name: /^tried/ }).click();
  await expect(page.getByText("This began as version 2 of tried.")).toBeVisible();
  await expect(editor(page)).toContainText("known_failures");
});

inFull("starts from a template, and leaves to the YAML what the form cannot show", async ({ page }) => {
  await page.goto("/contracts/new?view=form");
  await field(page, "workspace source").fill("/my/repository");
  await button(page, "Templates").click();
  await inspect(page, "editor-templates");
  await button(page, /^Change a web page/).click();
  await expect(field(page, "acceptance 1 browser url")).toHaveValue("http://localhost:3000/");
  await expect(field(page, "workspace source")).toHaveValue("/my/repository");

  await button(page, "Add to workspace").click();
  await page.getByRole("menuitem", { name: "env" }).click();
  await field(page, "New name in workspace env").fill("TZ");
  await page.keyboard.press("Enter");
  await page.keyboard.type("UTC");
  await button(page, "Remove workspace setup").click();
  expect(parse(await keptText(page)).workspace).toEqual({ source: "/my/repository", env: { TZ: "UTC" } });
  await inspect(page, "editor-form-deep");
  await button(page, "Undo").click();
  await expect(field(page, "workspace setup 1")).toHaveValue("npm ci");

  await field(page, "budget usd").fill("lots");
  await region(page, "Problems").getByRole("button").click();
  await expect(editor(page)).toBeFocused();
  await writeContract(page, "objective: A.\n");
  await page.keyboard.press("Control+Space");
  await expect(page.getByRole("option", { name: "workspace" })).toBeVisible();
  await page.keyboard.type("a");
  await expect(page.getByRole("option", { name: "workspace" })).toHaveCount(0);
  await expect(page.getByRole("option", { name: "acceptance" })).toBeVisible();
  await inspect(page, "editor-completion");
  await page.keyboard.press("Escape");
  await writeContract(page, "objective: [\n");
  await button(page, "Form").click();
  await expect(page.getByText("The form cannot show this text")).toBeVisible();
});

inFull("starts from the repository's own checks", async ({ page, belay }) => {
  const { source } = belay.contract([], {}, { ...CALCULATOR, "package.json": '{"scripts":{"test":"node --test"}}' });
  await page.goto("/contracts/new");
  await button(page, "Templates").click();
  await field(page, "Repository").fill(source);
  await button(page, "Start from the repository").click();
  await expect(editor(page)).toContainText(source);
  expect(parse(await keptText(page))).toMatchObject({
    acceptance: [{ run: "npm test" }],
    agent: { model: expect.any(String) },
  });
});

inFull("says why there is no draft, and keeps the request", async ({ page }) => {
  await page.goto("/contracts/new");
  await button(page, "Draft with a model").click();
  await field(page, "What do you want done?").fill("sums are off");
  await field(page, "Model").fill("sonnet");
  await button(page, "Draft").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("sonnet");
  await expect(field(page, "What do you want done?")).toHaveValue("sums are off");
  await inspect(page, "editor-no-draft");
});
