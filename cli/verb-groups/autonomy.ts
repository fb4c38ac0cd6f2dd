import { InvalidArgumentError, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const more = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function amount(text: string): number {
  if (/^\d{1,9}%?$/.test(text.trim())) return Number.parseInt(text);
  throw new InvalidArgumentError("Give a whole number.");
}

export function addAutonomyVerbs(program: Command): void {
  const group = program
    .command("autonomy")
    .description("Set how much of each kind of work goes ahead without a person.");
  const verb = (usage: string, description: string, isDefault: boolean = false): Command =>
    jsonVerb(group, usage, description, { isDefault });
  inProject(verb("show [kind]", "Show the dials, the evidence and what it has earned.", true)).action(
    lazily(async () => (await import("../verbs/autonomy")).show),
  );
  inProject(verb("set <kind>", "Set a dial. What is left out stays as it is."))
    .option("--level <level>", "review, accept or act")
    .option("--share <percent>", "how many of the eligible runs to accept", amount)
    .option("--audit <percent>", "how many of those a person audits", amount)
    .option(
      "--contract <name>",
      "a saved contract or workflow that may claim the kind, as NAME or NAME@VERSION; repeat it for more",
      more,
    )
    .option("--any-contract", "let every contract claim the kind")
    .option("--path <glob>", "what a run may change; repeat it for more", more)
    .option("--exclude <glob>", "what it may not, or none; repeat it for more", more)
    .option("--max-files <n>", "the most files that it may change", amount)
    .option("--max-lines <n>", "the most lines that it may add and remove", amount)
    .option("--tolerate <risks>", "risks that may pass, with commas between, or none", more)
    .option(
      "--tool <name:run:day>",
      "an external tool that runs unasked, with its calls a run and a day; repeat it for more",
      more,
    )
    .option("--reason <text>", "kept in the history")
    .action(lazily(async () => (await import("../verbs/autonomy")).set));
  inProject(verb("lower <kind>", "Have people review all of a kind of work again."))
    .option("--reason <text>", "kept in the history")
    .action(lazily(async () => (await import("../verbs/autonomy")).lower));
  inProject(verb("history [kind]", "List the latest changes of the dials.")).action(
    lazily(async () => (await import("../verbs/autonomy")).history),
  );
  verb("why <run>", "Say whether the dial accepted a run, and if not, why.").action(
    lazily(async () => (await import("../verbs/autonomy")).why),
  );
  verb("uphold <run>", "Audit a run that the dial accepted, and agree.")
    .option("--reason <text>", "shown on the receipt")
    .action(lazily(async () => (await import("../verbs/autonomy")).auditing("upheld")));
  verb("reject <run>", "Audit a run that the dial accepted, and disagree. This lowers the dial.")
    .requiredOption("--reason <text>", "shown on the receipt")
    .action(lazily(async () => (await import("../verbs/autonomy")).auditing("rejected")));
}
