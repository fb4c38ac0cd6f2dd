import { stringify } from "yaml";
import { button, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, fix, HAS_SOURCE, write } from "./support/scripts";

inFull("a lead raises a dial, and a rejected audit brings it down", async ({ page, api, belay }) => {
  const { id: project } = await api.mutate("projects.create", { name: "Dialled" });
  const text = stringify({
    name: "post_comment",
    description: "Comments.",
    http: { url: "https://desk.example.test/comments" },
  });
  await api.mutate("tools.save", { project, text });
  const run = async (name, script) => {
    const { text: contract } = belay.contract([...script, finish], { name, kind: "fixes", acceptance: [HAS_SOURCE] });
    const { runId } = await api.mutate("runs.start", { contract, project });
    await expect
      .poll(async () => (await api.query("autonomy.decision", { runId })).state)
      .toMatch(/accepted|ineligible/);
    return runId;
  };

  await page.goto(`/autonomy?project=${project}`);
  await expect(region(page, "The dial for general")).toContainText("16 more acceptances in a row");
  await button(page, "Another kind…").click();
  await page.getByLabel("Kind of work", { exact: true }).fill("fixes");
  await page.getByLabel("Level").selectOption("act");
  await page.getByLabel("Share (%)").fill("100");
  await page.getByLabel("Audits (%)").fill("100");
  await page.getByLabel("Allowed paths").fill("src/**");
  await page.getByLabel(/^Saved contracts/).fill("nothing");
  await page.getByRole("checkbox", { name: "post_comment" }).check();
  await button(page, "Set the dial").click();
  await expect(page.getByRole("alert")).toContainText('no saved contract or workflow "nothing"');
  await page.getByRole("checkbox", { name: /^Any contract/ }).check();
  await inspect(page, "autonomy-set");
  await button(page, "Set the dial").click();
  const dial = region(page, "The dial for fixes");
  await expect(dial).toContainText("post_comment: 1 a run, 0 of 10 today");

  const [accepted, left] = await Promise.all([
    run("fix-sums", [fix]),
    run("add-notes", [fix, write("NOTES.md", "Notes.\n")]),
  ]);
  await page.goto(`/runs/${left}/receipt`);
  await expect(region(page, "Autonomy dial")).toContainText("paths that the dial does not allow: NOTES.md");
  await inspect(page, "autonomy-left");
  await api.mutate("runs.accept", { runId: left });
  await page.goto(`/autonomy?project=${project}`);
  await expect(dial).toContainText("1 of 1 so far");
  await inspect(page, "autonomy");

  await page.goto(`/runs/${accepted}/receipt`);
  await expect(region(page, "Verdict")).toContainText("Accepted by the autonomy dial");
  await inspect(page, "autonomy-accepted");
  await page.goto(`/inbox?kind=audit&item=${accepted}`);
  await expect(button(page, "Uphold")).toBeVisible();
  await inspect(page, "autonomy-audit");
  await button(page, "Reject…").click();
  await page.getByLabel("Reason").fill("It has no test.");
  await button(page, "Reject and lower the dial").click();
  await expect.poll(async () => (await api.query("autonomy.get", { project, kind: "fixes" })).level).toBe("review");
  await page.goto(`/autonomy?project=${project}`);
  await expect(region(page, "History")).toContainText("Lowered by a rejected audit (Owner): It has no test.");
});

inFull("a pause and the stop switch are set on the board, and lifted from any page's banner", async ({ page, api }) => {
  await api.mutate("projects.create", { name: "Frozen" });
  await page.goto("/board");
  for (const [opener, action] of [
    ["Pause…", "Pause"],
    ["Stop effects…", "Stop effects"],
  ]) {
    await button(page, opener).click();
    await page.getByLabel("What", { exact: true }).selectOption({ label: "The project Frozen" });
    await page.getByLabel("Reason").fill("A release is under way.");
    await inspect(page, `holds-${action.split(" ")[0]}`);
    await button(page, action).click();
    await expect(page.getByRole("dialog")).toHaveCount(0);
  }
  await page.goto("/secrets");
  await expect(page.getByText("The stop switch holds every effect of the project Frozen.")).toBeVisible();
  await expect(page.getByText("Work is paused in the project Frozen.")).toBeVisible();
  await inspect(page, "holds-banners");
  for (const verb of ["Release", "Resume"]) {
    await button(page, `${verb}…`).click();
    await button(page, verb).click();
    await expect(button(page, `${verb}…`)).toHaveCount(0);
  }
  expect((await api.query("holds.list", {})).items).toEqual([]);
});
