import { stringify } from "yaml";
import { button, expect, inFull, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, HAS_SOURCE, shell, together, write } from "./support/scripts";

async function newProject(api, name) {
  const { id: project } = await api.mutate("projects.create", { name });
  const run = async (contract) => {
    const { runId } = await api.mutate("runs.start", { project, contract });
    await expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe("finished");
  };
  return { project, run };
}

inFull("takes a recurring failure up the ladder", async ({ page, belay, api }) => {
  const { project, run } = await newProject(api, "ladder");
  const terms = { name: "fix-sums", scope: ["src/**"], acceptance: [HAS_SOURCE], budget: { attempts: 1 } };
  const strays = () => run(belay.contract([together(shell("echo draft > notes.txt"), finish)], terms).text);
  await Promise.all([strays(), strays(), strays()]);

  await page.goto("/inbox");
  await page.getByText("1 recurring failure in ladder").getByRole("link").click();
  await inspect(page, "ladder-offers");
  await region(page, "Offers")
    .getByRole("link", { name: /outside the scope/ })
    .click();
  await expect(page.getByRole("textbox", { name: "Draft of the explanation" })).toContainText("notes.txt");
  await inspect(page, "ladder-offer");
  await button(page, "Adopt the explanation").click();
  await expect(region(page, "Ladder")).toContainText("Too few runs to say");

  await strays();
  await page.reload();
  await expect(region(page, "Ladder")).toContainText("Next step: checklist.");
  await button(page, "Automated check").click();
  await button(page, "Adopt the automated check").click();
  await expect(region(page, "Ladder").getByRole("alert")).toContainText("run");
  await inspect(page, "ladder-check");
  await page.getByRole("textbox", { name: "Draft of the automated check" }).click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(" test ! -e notes.txt");
  await button(page, "Adopt the automated check").click();
  await expect(region(page, "Ladder")).toContainText("in runs of fix-sums");

  await button(page, "Enforced policy").click();
  await button(page, "Replay over past calls").click();
  await expect(region(page, "Ladder")).toContainText("4 stricter");
  await inspect(page, "ladder-policy");
  await button(page, "Adopt the enforced policy").click();
  await expect(region(page, "Ladder")).toContainText("Policy is the last step.");

  await page.goto(`/harness/lessons?project=${project}`);
  await expect(region(page, "Adopted")).toContainText("It came back: 1 of 1 run");
  await inspect(page, "ladder-list");
  await button(page, "Withdraw…").click();
  await button(page, "Withdraw").click();
  await expect(region(page, "Adopted")).toContainText("Automated check · no longer in force");
});

inFull("charts an ablation, drafts the removal, and offers it again", async ({ page, belay, api }) => {
  test.setTimeout(600_000);
  const { project, run } = await newProject(api, "ablation");
  const useful = { path: "memory/reports.md", text: "Report your work in done.txt." };
  const files = [useful, { path: "system-prompt.md", text: `{{built_in}}\n${"Be excellent. ".repeat(300)}` }];
  await api.mutate("harness.save", { project, basedOn: 0, message: "First", files });
  const contract = stringify({ objective: "Report.", acceptance: [{ file: "done.txt" }], budget: { attempts: 1 } });
  for (let at = 0; at < 7; at++)
    await api.mutate("cases.save", { project, suite: "reports", name: `c${at}`, contract });
  const model = belay.model(({ body }) => {
    const text = JSON.stringify(body);
    const turn = text.includes(useful.text) ? together(write("done.txt", "done\n"), finish) : finish;
    return { ...turn, usage: { inputTokens: Math.round(text.length / 4) } };
  });

  await page.goto(`/harness/ablation?project=${project}`);
  await button(page, "Start an ablation…").click();
  await page.getByLabel("Model").fill(model);
  await button(page, "Start").click();
  await expect(page.getByText("Consider removing the system prompt")).toBeVisible({ timeout: 300_000 });
  await expect(page.getByRole("figure", { name: /^Gain of each/ })).toContainText(/memory.*Helps.*\+100 points/);

  await run(belay.contract([finish], { acceptance: [HAS_SOURCE] }).text);
  await page.goto("/inbox");
  await expect(page.getByRole("link", { name: "Ablate again" })).toBeVisible();
  await inspect(page, "ablation-inbox");
  await page.getByRole("link", { name: "Ablate again" }).click();
  await expect(button(page, "Ablate again…")).toBeVisible();
  await inspect(page, "ablation-result");
  await button(page, "Make the draft without it").click();
  await expect(page.getByRole("main")).toContainText("Version 1 without its system prompt");
  await expect(button(page, /^Make current/)).toBeVisible();
});
