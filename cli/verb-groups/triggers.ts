import type { Command } from "commander";
import { withParameters } from "../given-parameters";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/trigger")> => import("../verbs/trigger");

export function addTriggerVerbs(
  program: Command,
  wholeNumber: (min: number, max: number) => (text: string) => number,
): void {
  const group = program.command("trigger").description("Start runs on a schedule, a webhook or a forge's event.");
  const verb = (usage: string, description: string): Command =>
    group.command(usage).description(description).option("--json", "print JSON");

  verb("list", "List the project's triggers.").action(lazily(async () => (await verbs()).list));
  verb("check <file>", "Validate a trigger, and say when it would fire.").action(
    lazily(async () => (await verbs()).check),
  );
  verb("save <file>", "Add a trigger, or change the one of its name. Prints a new webhook's secret.").action(
    lazily(async () => (await verbs()).save),
  );
  verb("show <name>", "Print a trigger's text, and how it stands.").action(lazily(async () => (await verbs()).show));
  verb("on <name>", "Turn a trigger on.").action(lazily(async () => (await verbs()).turnOn));
  verb("off <name>", "Turn a trigger off.").action(lazily(async () => (await verbs()).turnOff));
  withParameters(verb("fire <name>", "Fire a trigger now. Exits 1 if no run can start.")).action(
    lazily(async () => (await verbs()).fire),
  );
  verb("history [name]", "List firings, newest first: all, or one trigger's.")
    .option("--status <status>", "waiting, started, skipped, failed or dismissed")
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000), 50)
    .action(lazily(async () => (await verbs()).history));
  verb("firing <id>", "Show a firing with its event.").action(lazily(async () => (await verbs()).firing));
  verb("retry <id>", "Try a failed firing again. Exits 1 if it fails again.").action(
    lazily(async () => (await verbs()).retry),
  );
  verb("dismiss <id>", "Take a failed firing out of the inbox.").action(lazily(async () => (await verbs()).dismiss));
  verb("rotate <name>", "Print a new secret for a webhook trigger.")
    .option("--overlap <hours>", "how long the old one is still taken", wholeNumber(0, 168), 24)
    .action(lazily(async () => (await verbs()).rotate));
  verb("remove <name>", "Remove a trigger with its firings.").action(lazily(async () => (await verbs()).remove));
  inProject(group);
}
