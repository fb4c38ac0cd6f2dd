import { Option, type Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const RUNS = "how many of the latest runs to read (default: 100)";

export function addPolicyVerbs(program: Command): void {
  const policy = program
    .command("policy")
    .description("Show, save and test the organisation's and the project's rules.");
  const level = (): Option => new Option("--level <level>", "whose policy").choices(["organisation", "project"]);
  jsonVerb(policy, "show", "Print the saved policy.")
    .addOption(level().default("project"))
    .action(lazily(async () => (await import("../verbs/policy")).show));
  jsonVerb(policy, "save <file>", "Check a policy and its examples, and save it as the next version.")
    .addOption(level().default("project"))
    .option("--based-on <version>", "refuse if another version has been saved since this one")
    .action(lazily(async () => (await import("../verbs/policy")).save));
  jsonVerb(policy, "test <file>", "Check a draft, and replay it over past runs to show what would have changed.")
    .addOption(level().default("project"))
    .option("--runs <count>", RUNS)
    .action(lazily(async () => (await import("../verbs/policy")).test));
  jsonVerb(policy, "suggest", "Suggest changes to rules whose calls people always approve.")
    .addOption(level())
    .option("--runs <count>", RUNS)
    .action(lazily(async () => (await import("../verbs/policy")).suggest));
  inProject(policy);
}
