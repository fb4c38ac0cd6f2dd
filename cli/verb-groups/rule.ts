import type { Command } from "commander";
import { lazily } from "../lazily";

export function addRuleVerbs(program: Command): void {
  program
    .command("rule <run> [sentence]")
    .description("List a run's sentences, or rule on one by its number.")
    .option("--holds", "the sentence is true of the result")
    .option("--rejected", "it is not")
    .option("--reason <text>", "kept on the receipt")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/rule")).rule));
}
