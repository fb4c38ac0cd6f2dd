import { Option, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const STATES = ["waiting", "working", "open", "needs_person", "delivered", "merged", "reverted", "closed", "empty"];

const verbs = (): Promise<typeof import("../verbs/deliver")> => import("../verbs/deliver");

export function addDeliveryVerbs(
  program: Command,
  wholeNumber: (least: number, most: number) => (text: string) => number,
): void {
  jsonVerb(program, "deliver <run>", "Deliver a finished run's result as a pull request, a branch or a patch file.")
    .addOption(
      new Option("--to <what>", "by default pull_request, or with --out, patch").choices([
        "pull_request",
        "branch",
        "patch",
      ]),
    )
    .option("--forge <name>", "a forge connection of the project")
    .option("--target <branch>", "the branch that the change is for")
    .option("--no-merge", "leave the merge to someone on the forge")
    .addOption(
      new Option("--on-conflict <who>", "who gets a result that does not fit the target").choices(["person", "agent"]),
    )
    .addOption(new Option("--on-review <what>", "what review comments start").choices(["follow_up", "ignore"]))
    .option("--rounds <n>", "how often to rebase and verify again", wholeNumber(0, 10))
    .option("--out <file>", "where to write the patch file; by default RUN.patch")
    .action(lazily(async () => (await verbs()).deliver));
  inProject(jsonVerb(program, "deliveries [run]", "List the deliveries of results, newest first: all, or one run's."))
    .addOption(new Option("--state <state>", "only this state").choices(STATES))
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000), 50)
    .action(lazily(async () => (await verbs()).deliveries));

  const delivery = program.command("delivery").description("Work on one delivery of a result.");
  jsonVerb(delivery, "show <id>", "Show its history.").action(lazily(async () => (await verbs()).show));
  jsonVerb(delivery, "retry <id>", "Have it try again, or look at its forge now.").action(
    lazily(async () => (await verbs()).retry),
  );
  jsonVerb(delivery, "abandon <id>", "Give it up, and close its pull request.")
    .option("--reason <text>", "why; kept on the receipt")
    .action(lazily(async () => (await verbs()).abandon));
  delivery
    .command("patch <id>")
    .description("Print its patch file, for git am or git apply.")
    .action(lazily(async () => (await verbs()).patch));
}
