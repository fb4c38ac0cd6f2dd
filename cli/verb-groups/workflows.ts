import { Option, type Command } from "commander";
import { withParameters } from "../given-parameters";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";
import { version } from "./contracts";

export function addWorkflowVerbs(program: Command): void {
  const workflow = program.command("workflow").description("Save, list and start a project's workflows.");
  jsonVerb(
    workflow,
    "save <file>",
    "Save a workflow and its stages' contracts as the next version of its name.",
  ).action(lazily(async () => (await import("../verbs/workflows")).save));
  jsonVerb(workflow, "list [name]", "List the saved workflows, or the versions of one.").action(
    lazily(async () => (await import("../verbs/workflows")).list),
  );
  jsonVerb(workflow, "show <name>", "Print a saved workflow: the newest version, or the given one.")
    .argument("[version]", "its number", version)
    .action(lazily(async () => (await import("../verbs/workflows")).show));
  withParameters(jsonVerb(workflow, "start <name>", "Run a saved workflow, with the output and exit codes of run."))
    .argument("[version]", "its number", version)
    .action(lazily(async () => (await import("../verbs/workflows")).start));
  jsonVerb(workflow, "runs <name>", "List the newest runs of a workflow.").action(
    lazily(async () => (await import("../verbs/workflows")).runs),
  );
  inProject(workflow);

  inProject(program.command("board [workflow]"))
    .description("Show all work by phase, or the runs of one workflow by stage.")
    .addOption(new Option("--started-by <who>", "only what these started").choices(["person", "trigger"]))
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/board")).board));
}
