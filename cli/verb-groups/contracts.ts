import { InvalidArgumentError, type Command } from "commander";
import { dollars } from "../dollars-option";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function version(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a version's number.");
}

export function addContractVerbs(program: Command): void {
  inProject(
    program
      .command("draft <request>")
      .description("Have a model draft a contract from a request and the repository. It runs nothing.")
      .option("--source <source>", "a folder or a git URL (default: this folder, or that of --from)")
      .option("--out <file>", "where to write it")
      .option("--force", "write over that file without asking")
      .option("--from <file>", "a contract to revise")
      .option("--answer <text>", "an answer or a wish; may be repeated", (text, all: string[] = []) => [...all, text])
      .option("--model <model>", "the model that drafts (default: BELAY_MODEL)")
      .option("--usd <amount>", "the most that each draft may cost (default: 2)", dollars())
      .option("--json", "never prompt, and print one JSON object")
      .action(lazily(async () => (await import("../verbs/draft")).draft)),
  );

  const contracts = program.command("contracts").description("Save, list and compare a project's contracts.");
  jsonVerb(contracts, "list [name]", "List the contracts, or the versions of one.").action(
    lazily(async () => (await import("../verbs/contracts")).list),
  );
  jsonVerb(contracts, "save <file>", "Save a contract as the next version of its name, without running it.").action(
    lazily(async () => (await import("../verbs/contracts")).save),
  );
  jsonVerb(contracts, "show <name>", "Print a contract: the newest version, or the given one.")
    .argument("[version]", "its number", version)
    .action(lazily(async () => (await import("../verbs/contracts")).show));
  jsonVerb(contracts, "diff <name>", "Compare two versions: by default, the newest with the one before.")
    .argument("[from]", "a version", version)
    .argument("[to]", "a version", version)
    .action(lazily(async () => (await import("../verbs/contracts")).diff));
  inProject(contracts);
}
