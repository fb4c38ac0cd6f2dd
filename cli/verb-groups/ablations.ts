import { InvalidArgumentError, type Command } from "commander";
import { COMPONENT_NAMES, type Component } from "@/server/harness/components";
import { MAX_TRIALS_PER_CASE } from "@/server/run/evals";
import { lazily } from "../lazily";
import { inProject } from "../project-option";
import { withTrialOptions, type WholeNumber } from "./evals";

const verbs = (): Promise<typeof import("../verbs/ablations")> => import("../verbs/ablations");

function component(text: string): Component {
  const found = COMPONENT_NAMES.find((name) => name === text.trim().toLowerCase().replace(/[- ]/g, "_"));
  if (found) return found;
  throw new InvalidArgumentError(`Give one of ${COMPONENT_NAMES.join(", ")}.`);
}

export function addAblationVerbs(program: Command, wholeNumber: WholeNumber): void {
  withTrialOptions(inProject(program.command("ablate <suite>")), wholeNumber)
    .description("Measure what each component of a harness version gains and costs, by switching it off.")
    .option("--harness <version>", "in place of the current one")
    .option("--component <name>", "only this component; may be repeated", (text, all: Component[] = []) => [
      ...all,
      component(text),
    ])
    .option("--trials <n>", "of each case", wholeNumber(1, MAX_TRIALS_PER_CASE), 1)
    .option("--model <id>", "in place of each case's")
    .option("--agent <name>", "built-in, claude-code, codex, opencode, gemini or a command")
    .option("--json", "print one JSON object")
    .action(lazily(async () => (await verbs()).ablate));

  const ablations = program.command("ablations").description("Read ablations, and act on them.");
  const verb = (usage: string, description: string): Command =>
    ablations
      .command(usage, { isDefault: usage === "list" })
      .description(description)
      .option("--json", "print JSON");
  inProject(verb("list", "List ablations, newest first.")).action(lazily(async () => (await verbs()).list));
  verb("show <ablation>", "Show each component's gain and cost.").action(lazily(async () => (await verbs()).show));
  verb("resume <ablation>", "Go on with an ablation that was interrupted, and follow it to its end.").action(
    lazily(async () => (await verbs()).resume),
  );
  inProject(verb("dismiss <model>", "End the offer of an ablation for this model.")).action(
    lazily(async () => (await verbs()).dismiss),
  );
  verb("draft <ablation>", "Give a draft of the harness without a component.")
    .argument("<component>", "its name", component)
    .action(lazily(async () => (await verbs()).draft));
}
