import { Option, type Command } from "commander";
import { FINDINGS, LABELLED_RUNS, SCOPES } from "@/server/run/diagnosis";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/diagnosis")> => import("../verbs/diagnosis");

export function addDiagnosisVerbs(program: Command): void {
  program
    .command("diagnose <run>")
    .description("Say why a run failed, with the events that show it.")
    .addOption(new Option("--label", "first have the project's labeller label it").conflicts(["cause", "uncorrect"]))
    .addOption(new Option("--cause <cause>", "correct the diagnosis").choices(FINDINGS).conflicts("uncorrect"))
    .option("--reason <text>", "with --cause: one sentence on what went wrong")
    .option("--signature <text>", "with --cause: the words that name its pattern")
    .option("--event <seq...>", "with --cause: the events that show it")
    .option("--uncorrect", "take a correction back")
    .option("--json", "print JSON")
    .action(lazily(async () => (await verbs()).diagnose));

  inProject(program.command("patterns [key]"))
    .description("List the ways in which runs fail, or the runs of one pattern.")
    .addOption(new Option("--scope <scope>", "runs, their stages and children, or held-in trials").choices(SCOPES))
    .addOption(new Option("--cause <cause>", "only this cause (default: any but infrastructure)").choices(FINDINGS))
    .option("--days <count>", "only runs of the last so many days")
    .option("--limit <count>", "how many to list (default: 50)")
    .option("--json", "print JSON")
    .action(lazily(async () => (await verbs()).patterns));

  const labeller = program.command("labeller").description("Have a model label a project's failed runs.");
  const verb = (usage: string, description: string): Command =>
    inProject(labeller.command(usage, { isDefault: usage === "show" }))
      .description(description)
      .option("--json", "print JSON");
  verb("show", "Print the labeller.").action(lazily(async () => (await verbs()).showLabeller));
  verb("set", "Name the labeller.")
    .requiredOption("--model <id>", "the model, or replay/FILE for a scripted one")
    .addOption(new Option("--labels <which>", "the runs that it labels unasked (default: thin)").choices(LABELLED_RUNS))
    .option("--usd <amount>", "the most that one label may cost (default: 0.10)")
    .action(lazily(async () => (await verbs()).setLabeller));
  verb("off", "Stop labelling. The labels stay.").action(lazily(async () => (await verbs()).removeLabeller));
}
