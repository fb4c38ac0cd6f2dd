import type { Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

/** Lets `pause` and `resume` take many runs in place of one. */
export function ofManyRuns(command: Command): Command {
  return command
    .option("--workflow <name>", "in place of a run: a saved workflow, with all its executions")
    .option("--project <project>", "in place of a run: a project, or the one that --workflow is in")
    .option("--all", "in place of a run: everything in the organisation");
}

export function addHoldVerbs(program: Command): void {
  const scoped = (command: Command): Command =>
    command.option("--project <project>", "one project").option("--all", "everything in the organisation; the default");
  scoped(jsonVerb(program, "stop", "Throw the stop switch, which holds every effect and delivery."))
    .option("--reason <text>", "shown in the banner")
    .action(lazily(async () => (await import("../verbs/holds")).stop));
  scoped(jsonVerb(program, "release", "Release the stop switch, so that what it held is sent.")).action(
    lazily(async () => (await import("../verbs/holds")).release),
  );
  jsonVerb(program, "holds", "List the pauses and stop switches that stand.").action(
    lazily(async () => (await import("../verbs/holds")).list),
  );
}
