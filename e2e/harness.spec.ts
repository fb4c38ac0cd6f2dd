import { button, expect, inFull, region, step } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, HAS_SOURCE, shell, together } from "./support/scripts";

inFull("edits a harness beside another editor, follows a run to it, and rolls back", async ({ page, api, belay }) => {
  // Other specs share the default project, and must find Belay's own harness there.
  const { id: project } = await api.mutate("projects.create", { name: "harnessed" });
  const add = async (component, name?) => {
    await button(page, `Add to ${component}`).click();
    if (!name) return;
    await page.getByLabel("Name").fill(name);
    await button(page, "Add").click();
  };
  const type = async (path, text) => {
    await page.getByRole("textbox", { name: path }).click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  const save = async (message) => {
    await button(page, "Review and save").click();
    await page.getByLabel("What changed, and why").fill(message);
    await button(page, "Save").click();
  };

  await page.goto(`/harness/files?project=${project}`);
  await expect(page.getByText("You carry out one contract")).toBeVisible();
  await inspect(page, "harness-empty");
  await add("System prompt");
  await type("system-prompt.md", "{{built_in}}\n\nUse <b>tabs</b>.\n");
  for (const each of [
    ["Tool descriptions", "run_command"],
    ["Tools", "count_lines"],
    ["Skills", "release"],
  ])
    await add(...each);
  await add("Long-term memory", "money");
  await add("Middleware", "no-force");
  await add("Subagent settings");
  await type("subagents.yaml", "at_once: 2\nmodel: other/model\n");
  await expect(page.getByText('line 2: unknown key "model". The choice of model is outside')).toBeVisible();
  await expect(button(page, "Review and save")).toBeDisabled();
  await inspect(page, "harness-editor");
  await button(page, "Remove").click();
  await page.reload();
  await expect(page.getByText("6 unsaved files")).toBeVisible();

  const files = [{ path: "middleware/short/hook.yaml", text: `after: |\n  echo '{"output": "It went well."}'\n` }];
  await api.mutate("harness.save", { project, basedOn: 0, message: "Shorten outputs", files });
  await save("Start our harness");
  await expect(page.getByRole("dialog")).toContainText("has made version 1 current");
  await inspect(page, "harness-save");
  await button(page, "Cancel").click();
  await button(page, "Move my changes to version 1").click();
  await save("Start our harness");
  await expect(page.getByRole("combobox", { name: "Version" })).toContainText("The current version (2)");
  await expect(page.getByRole("navigation", { name: "Files" })).toContainText("short/hook.yaml");

  const script = [together(shell("rm --force a"), shell("echo loud")), finish];
  const { runId } = await api.mutate("runs.start", {
    project,
    contract: belay.contract(script, { acceptance: [HAS_SOURCE] }).text,
  });
  await expect.poll(() => api.query("runs.get", { runId })).toMatchObject({ verdict: "verified" });
  await page.goto(`/runs/${runId}?tab=trace`);
  await expect(step(page, "rm --force")).toContainText("Do it without --force.");
  await step(page, "echo loud").getByRole("button").first().click();
  await expect(step(page, "echo loud")).toContainText("The model read this in its placeIt went well.");
  await inspect(page, "harness-run");
  await region(page, "Started from").getByRole("link", { name: "version 2" }).click();
  await expect(page.getByRole("textbox", { name: "system-prompt.md" })).toContainText("Use <b>tabs</b>.");

  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("link", { name: "Changes of version 2" }).click();
  await expect(page.locator("[data-file='system-prompt.md']")).toContainText("Use <b>tabs</b>.");
  await inspect(page, "harness-diff");
  await page.goBack();
  await button(page, "Roll back: version 1").click();
  await button(page, "Roll back").click();
  await expect(region(page, "Made current")).toContainText("Version 1, after 2");
  await inspect(page, "harness-history");
  expect((await api.query("harness.versions", { project })).current).toBe(1);
});

inFull("turns a reflector on, dismisses one of its lessons, and saves the other", async ({ page, api, belay }) => {
  const { id: project } = await api.mutate("projects.create", { name: "reflecting" });
  const lessons = call("propose_edits", { add: ["Run <b>make</b> before the tests.", "Skip slow tests."] });
  // One script serves the agent, and then the reflector.
  const { text: contract } = belay.contract([finish, lessons], { acceptance: [HAS_SOURCE] });
  await page.goto(`/harness/playbook?project=${project}`);
  await page.getByLabel("Model").fill(/anthropic\/\S+/.exec(contract)[0]);
  await button(page, "Turn on").click();
  await expect(button(page, "Turn off")).toBeVisible();
  await inspect(page, "playbook-empty");
  await api.mutate("runs.start", { project, contract });
  await expect.poll(async () => (await api.query("playbook.get", { project })).edits).toHaveLength(2);
  await page.reload();
  await button(page, "Dismiss").last().click();
  await expect(region(page, "Bullets")).not.toContainText("Skip slow tests.");
  await inspect(page, "playbook");
  await button(page, "Save to the harness").click();
  await page.getByRole("link", { name: "version 1" }).click();
  await expect(page.getByRole("textbox", { name: "memory/playbook.md" })).toContainText("Run <b>make</b> before");
});
