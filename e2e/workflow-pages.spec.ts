import { stringify } from "yaml";
import { button, expect, held, inFull, PHONE, region, step, test, writeContract } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { gives, writes } from "./support/workflows";

const GATES = (name) => `workflow: ${name}
parameters: { title: text }
stages:
  # Asked first.
  check: { gate: Is it ready? }
  ship:
    gate: Ship it?
    needs: [check]
    with: { by: stages.check.outputs.by }
`;

const stage = (page, name) => page.locator(`[data-stage="${name}"]`);
const yaml = (page) => page.getByRole("textbox", { name: "Workflow" });
const field = (page, name) => region(page, "Stage").getByLabel(name, { exact: true });

async function write(page, name, text) {
  await field(page, name).fill(text);
  await field(page, name).press("Enter");
}

async function writeYaml(page, text) {
  await yaml(page).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("a workflow is edited in its graph, saved, started, and answered at its gate", async ({ page, api }) => {
  await api.mutate("workflows.save", { workflow: GATES("release") });
  await page.goto("/workflows/edit?name=release");
  await stage(page, "check").click();
  await write(page, "Name", "ready");
  await button(page, "Save").click();
  await expect(page.getByRole("status").filter({ hasText: "Version 2" })).toBeVisible();
  const { text } = await api.query("workflows.get", { name: "release" });
  expect(text).toBe(GATES("release").replaceAll("check", "ready"));

  await button(page, "Start…").click();
  await page.getByRole("dialog").getByLabel("title").fill("Spring release");
  await button(page, "Start").click();
  await expect(stage(page, "ready")).toHaveAccessibleName(/^ready: Needs a person/);
  await button(page, "Approve").click();
  await expect(stage(page, "ready")).toHaveAccessibleName(/^ready: Done/);
  await expect(stage(page, "ship")).toHaveAccessibleName(/^ship: Needs a person/);
  await api.mutate("runs.cancel", { runId: new URL(page.url()).pathname.split("/").at(-1) });
});

inFull("the graph and the text follow each other, with one history and a kept draft", async ({ page, api }) => {
  await page.goto("/workflows/edit");
  await writeYaml(page, GATES("drawn"));
  await expect(stage(page, "ship")).toHaveAccessibleName(/Needs check/);

  await stage(page, "check").click();
  await button(page, "Add a stage").click();
  await page.getByRole("menuitem", { name: "Contract" }).click();
  await expect(stage(page, "work")).toHaveAccessibleName(/Needs check/);
  const draw = (from, to) =>
    page.locator(`[data-nodeid="${from}"].source`).dragTo(stage(page, to), { steps: 5, force: true });
  await draw("work", "ship");
  await expect(yaml(page)).toContainText("needs: [check, work]");
  await draw("ship", "work");
  await expect(yaml(page)).toContainText("loop: { to: work, max: 2 }");

  await write(page, "For each item of", "stages.check.outputs.nope");
  await expect(stage(page, "work")).toHaveAccessibleName(/1 problem/);
  await expect(button(page, "Save")).toBeDisabled();
  await inspect(page, "workflow-editor-problem");
  await button(page, "Undo").click();
  await expect(yaml(page)).not.toContainText("for_each");
  await write(page, "Name", "ship");
  await expect(region(page, "Stage")).toContainText('Another stage is named "ship"');

  await page.reload();
  await stage(page, "check").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Delete");
  await expect(stage(page, "work")).toHaveCount(0);
  await expect(yaml(page)).not.toContainText("loop");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(stage(page, "work")).toBeVisible();

  await page.locator(".react-flow__edge[data-id*=loop] path").last().dispatchEvent("click");
  await button(page, "Remove the loop").click();
  await expect(yaml(page)).not.toContainText("loop");

  await yaml(page).getByText("Ship it?").click();
  await expect(stage(page, "ship")).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("\n\t[");
  await expect(page.getByText("The text is not YAML just now.")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");

  await button(page, "Save").click();
  await expect(page).toHaveURL(/name=drawn/);
  await expect(page.getByRole("status").filter({ hasText: "Version 1" })).toBeVisible();
  await api.mutate("workflows.save", { workflow: GATES("drawn") });
  await page.setViewportSize(PHONE);
  await stage(page, "ship").click();
  await field(page, "work").uncheck();
  await button(page, "Close").click();
  await button(page, "Save").click();
  await expect(page.getByRole("alert").filter({ hasText: "saved version 2" })).toBeVisible();
  await button(page, "Save over it").click();
  await expect.poll(() => api.query("workflows.get", { name: "drawn" })).toMatchObject({ version: 3 });
});

inFull("a workflow's text under New run leads to its editor, and a template opens there", async ({ page }) => {
  await page.goto("/contracts/new");
  await writeContract(page, GATES("pasted"));
  await page.getByRole("link", { name: "Open it as a workflow" }).click();
  await expect(stage(page, "ship")).toBeVisible();

  await page.goto("/workflows");
  await region(page, "Templates").getByRole("link", { name: "editorial" }).click();
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await inspect(page, "workflow-editor");
  await stage(page, "validate").click();
  await write(page, "Times at most", "4");
  await expect(stage(page, "validate")).toHaveAccessibleName(/bound of 4/);
  await inspect(page, "workflow-editor-stage");
  await button(page, "Save").click();
  await expect(page).toHaveURL(/name=editorial/);
});

inFull(
  "the live graph, the board and the receipt tell of loops, items, costs and gates",
  async ({ page, api, belay }) => {
    test.setTimeout(600_000);
    const fields = { acceptance: [{ name: "readme", file: "README.md" }], budget: { attempts: 1, usd: 0.5 } };
    const priced = (script) => {
      const [model] = /anthropic\/\S+/.exec(belay.contract(script).text);
      return { objective: "Do your part.", ...fields, agent: { model } };
    };
    const again = held(writes({ "src/round.js": "export const round = Math.round;\n" }));
    const areas = ["billing", "checkout"];
    const workflow = stringify({
      workflow: "fix-and-document",
      objective: "Fix what an issue reports, document it, and have it reviewed.",
      workspace: { source: belay.site.repository({ "README.md": "Hello\n" }) },
      parameters: { title: "text" },
      budget: { usd: 5, turns: 60 },
      stages: {
        triage: { contract: priced([gives({ areas }), gives({ areas: [] })]), outputs: { areas: "list" } },
        fix: { contract: priced([writes({ "src/round.js": "// Soon.\n" }), again.turn]), needs: ["triage"] },
        document: {
          contract: priced([gives({}), gives({})]),
          needs: ["triage"],
          for_each: "stages.triage.outputs.areas",
        },
        review: {
          contract: priced([gives({ ok: false, why: "The function is missing." }), gives({ ok: true, why: "" })]),
          needs: ["fix", "document"],
          outputs: { ok: "boolean", why: "text" },
          loop: { to: "fix", max: 2, when: "!stages.review.outputs.ok", reason: "stages.review.outputs.why" },
        },
        approve: { gate: "Is this ready to ship?", needs: ["review"], with: { title: "parameters.title" } },
      },
    });
    await api.mutate("workflows.save", { workflow });
    const parameters = { title: "Invoice totals round the wrong way" };
    const { runId } = await api.mutate("workflows.start", { name: "fix-and-document", parameters });

    await page.goto(`/runs/${runId}`);
    await expect(stage(page, "fix")).toHaveAccessibleName(/^fix: Running.*Round 2/, { timeout: 120_000 });
    await expect(stage(page, "document")).toHaveAccessibleName(/Verified.*2 of 2/);
    await expect(stage(page, "review")).toHaveAccessibleName(/Went back to fix 1 of at most 2 times/);
    await expect(region(page, "Stage")).toContainText("The function is missing.");
    await expect(region(page, "Budget")).toContainText(/\$0\.\d*[1-9]\d* of \$5\.00/);
    await inspect(page, "workflow-live");
    await stage(page, "document").click();
    await inspect(page, "workflow-live-items");
    await region(page, "Stage").getByRole("link", { name: "Receipt" }).first().click();
    await page.getByRole("link", { name: "Its workflow" }).click();
    await expect(stage(page, "document")).toHaveAttribute("aria-pressed", "true");

    await button(page, "Pause").click();
    await expect(button(page, "Resume")).toBeVisible();
    again.release();
    await expect(stage(page, "fix")).toHaveAccessibleName(/^fix: Paused/);
    await button(page, "Resume").click();
    await expect(stage(page, "approve")).toHaveAccessibleName(/Needs a person/, { timeout: 120_000 });
    await inspect(page, "workflow-live-gate");
    await expect(page.locator(".react-flow__edge")).toHaveCount(6);

    await api.mutate("workflows.save", { workflow: GATES("launch") });
    await api.mutate("workflows.start", { name: "launch", parameters: { title: "Launch the spring prices" } });
    await page.goto("/workflows");
    await expect(page.getByRole("list", { name: "Workflows" }).getByRole("link", { name: /^Waiting/ })).toHaveCount(2);
    await inspect(page, "workflows");
    await page.goto("/board");
    await expect(region(page, "Needs a person")).toContainText("Is this ready to ship?");
    await inspect(page, "board");
    await page.getByLabel("Workflow").selectOption("fix-and-document");
    await expect(page).toHaveURL(/workflow=fix-and-document/);
    await expect(region(page, "approve")).toContainText(parameters.title);
    await inspect(page, "board-stages");
    await region(page, "approve").getByRole("link").click();

    await button(page, "Approve").click();
    await expect(page.getByText("The workflow has ended verified.")).toBeVisible({ timeout: 120_000 });
    await page.getByRole("navigation", { name: "Run" }).getByRole("link", { name: "Trace" }).click();
    await expect(step(page, "Back from review to fix")).toBeVisible();
    await inspect(page, "workflow-trace");
    for (const path of ["receipt", "receipt/print"]) {
      await page.goto(`/runs/${runId}/${path}`);
      await expect(region(page, "Stages").getByRole("link", { name: "fix", exact: true })).toHaveCount(2);
      await inspect(page, `workflow-${path.replace("/", "-")}`);
    }
    await page.goto(`/contracts/new?from=${runId}`);
    await expect(stage(page, "triage")).toBeVisible();
  },
);
