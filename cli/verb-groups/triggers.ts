import type { Command } from "commander";
import { withParameters } from "../given-parameters";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/trigger")> => import("../verbs/trigger");

export function addTriggerVerbs(
  program: Command,
  wholeNumber: (min: number, max: number) => (text: string) => number,
): void {
  const group = program.command("trigger").description("Start runs on a schedule, a webhook or a forge's event.");

  jsonVerb(group, "list", "List the project's triggers.").action(lazily(async () => (await verbs()).list));
  jsonVerb(group, "check <file>", "Validate a trigger, and say when it would fire.").action(
    lazily(async () => (await verbs()).check),
  );
  jsonVerb(group, "save <file>", "Add a trigger, or change the one of its name. Prints a new webhook's secret.").action(
    lazily(async () => (await verbs()).save),
  );
  jsonVerb(group, "show <name>", "Print a trigger's text, and how it stands.").action(
    lazily(async () => (await verbs()).show),
  );
  jsonVerb(group, "on <name>", "Turn a trigger on.").action(lazily(async () => (await verbs()).turnOn));
  jsonVerb(group, "off <name>", "Turn a trigger off.").action(lazily(async () => (await verbs()).turnOff));
  withParameters(jsonVerb(group, "fire <name>", "Fire a trigger now. Exits 1 if no run can start.")).action(
    lazily(async () => (await verbs()).fire),
  );
  jsonVerb(group, "history [name]", "List firings, newest first: all, or one trigger's.")
    .option("--status <status>", "waiting, started, skipped, failed or dismissed")
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000), 50)
    .action(lazily(async () => (await verbs()).history));
  jsonVerb(group, "firing <id>", "Show a firing with its event.").action(lazily(async () => (await verbs()).firing));
  jsonVerb(group, "retry <id>", "Try a failed firing again. Exits 1 if it fails again.").action(
    lazily(async () => (await verbs()).retry),
  );
  jsonVerb(group, "dismiss <id>", "Take a failed firing out of the inbox.").action(
    lazily(async () => (await verbs()).dismiss),
  );
  jsonVerb(group, "rotate <name>", "Print a new secret for a webhook trigger.")
    .option("--overlap <hours>", "how long the old one is still taken", wholeNumber(0, 168), 24)
    .action(lazily(async () => (await verbs()).rotate));
  jsonVerb(group, "remove <name>", "Remove a trigger with its firings.").action(
    lazily(async () => (await verbs()).remove),
  );
  inProject(group);
}
