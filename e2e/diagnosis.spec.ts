import { button, expect, inFull, region, step } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, shell, together } from "./support/scripts";

inFull(
  "goes from the causes to a pattern, a run and an event, and corrects a diagnosis",
  async ({ page, api, belay }) => {
    const { id: project } = await api.mutate("projects.create", { name: "diagnosed" });
    await page.goto(`/diagnosis?project=${project}`);
    await expect(page.getByText("No agent has failed in this period")).toBeVisible();
    await inspect(page, "diagnosis-empty");

    const failed = async (name, script, fields = {}) => {
      const terms = { name, acceptance: [{ file: "done.txt" }], budget: { attempts: 1 }, ...fields };
      const { runId } = await api.mutate("runs.start", { project, contract: belay.contract(script, terms).text });
      await expect.poll(() => api.query("runs.get", { runId })).toMatchObject({ status: "finished" });
      return runId;
    };
    const looks = together(
      ...Array.from({ length: 30 }, (_, line) => call("read_file", { path: "src/add.js", limit: line + 1 })),
    );
    const strays = (name) => failed(name, [looks, shell("echo x > NOTES.md"), looks, finish], { scope: ["src/**"] });
    const [thin] = await Promise.all([
      failed("guesses", [shell("ls"), finish]),
      strays("rounding"),
      strays("discounts"),
      failed("exports", [call("<b>bash</b>", {}), finish]),
      failed("no-key", [{ status: 401, body: "No." }]),
    ]);
    const label = { cause: "missing_context", signature: "guesses the format", summary: "It never read the format." };
    const script = JSON.stringify([
      call("label_run", { ...label, citations: [{ seq: 1, why: "No format is named." }] }),
    ]);
    await api.mutate("diagnoses.setLabeller", { project, model: "replay/labels.yaml", script, labels: "request" });
    await page.goto(`/runs/${thin}`);
    const card = region(page, "Diagnosis");
    await expect(card).toContainText("Too thin to tell");
    await button(card, "Ask the labeller").click();
    await expect(card).toContainText("model-labelled by replay/labels.yaml (scripted)");

    await page.goto(`/diagnosis?project=${project}`);
    await expect(region(page, "Causes")).toContainText("4 runs");
    await expect(region(page, "Patterns")).toContainText("1 model-labelled (1 scripted)");
    await expect(region(page, "Patterns")).toContainText("<b>bash</b>");
    await expect(region(page, "Not the agent's failure")).toContainText("the provider fails");
    await inspect(page, "diagnosis");
    await button(page, "Missing guardrail 2").click();
    await expect(region(page, "Patterns").getByRole("link")).toHaveCount(1);
    await page.getByRole("link", { name: "changes files outside the scope" }).click();
    await expect(region(page, "What they share")).toContainText("NOTES.md2 of 2");
    await expect(region(page, "Ladder")).toContainText("It happened in 2 runs");
    await inspect(page, "diagnosis-pattern");

    await region(page, "Runs")
      .getByRole("link", { name: /^Event/ })
      .first()
      .click();
    await expect(card).toContainText("2 runs have this pattern");
    await expect(step(page, "echo x > NOTES.md")).toBeInViewport();
    await button(card, "2 cited events").click();
    await inspect(page, "diagnosis-card");
    await card
      .getByRole("link", { name: /^Event/ })
      .last()
      .click();
    await expect(step(page, "verification.finished")).toBeInViewport();

    await button(card, "Correct…").click();
    await page.getByLabel("Cause", { exact: true }).selectOption("Unclear contract");
    await page.getByLabel("What went wrong").fill("The scope left out the notes.");
    await inspect(page, "diagnosis-correct");
    await button(page, "Save").click();
    await expect(card).toContainText("corrected by Owner");
    await button(card, "Undo the correction").click();
    await expect(card.getByRole("heading")).toHaveText("Missing guardrail");
  },
);
