import { Option, type Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/playbook")> => import("../verbs/playbook");

export function addPlaybookVerbs(program: Command): void {
  const playbook = program.command("playbook").description("Keep the lessons that a reflector draws from runs.");
  const verb = (usage: string, description: string): Command =>
    playbook
      .command(usage, { isDefault: usage === "show" })
      .description(description)
      .option("--json", "print JSON");

  inProject(verb("show", "Print the bullets, and the edits that wait.")).action(
    lazily(async () => (await verbs()).show),
  );
  inProject(verb("set", "Name the reflector."))
    .requiredOption("--model <id>", "the model that proposes edits")
    .addOption(
      new Option("--after <what>", "when it looks back (default: finish)").choices(["finish", "review", "request"]),
    )
    .option("--usd <amount>", "the most that one reflection may cost (default: 0.25)")
    .action(lazily(async () => (await verbs()).set));
  inProject(verb("off", "Stop reflecting. The playbook stays.")).action(lazily(async () => (await verbs()).off));
  verb("reflect <run>", "Have the reflector look back on a finished run now.").action(
    lazily(async () => (await verbs()).reflect),
  );
  verb("dismiss <run> <edit>", "Keep one waiting edit out.").action(lazily(async () => (await verbs()).dismiss));
  inProject(verb("save", "Save the waiting edits as a harness version."))
    .option("--draft", "leave the current version as it is")
    .option("--seen <digest>", 'refuse unless the playbook is as "show" gave it')
    .action(lazily(async () => (await verbs()).save));
}
