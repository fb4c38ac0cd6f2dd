import type { Command } from "commander";
import { lazily } from "../lazily";

export function addApprovalVerbs(program: Command): void {
  const verb = (usage: string, description: string): Command =>
    program.command(usage).description(description).option("--json", "print JSON");
  verb("approvals", "List the approvals that wait for an answer, newest first.")
    .option("--all", "include answered ones")
    .action(lazily(async () => (await import("../verbs/lists")).approvals));
  verb("approve <id>", "Let a held call run, once.")
    .option("--reason <text>", "kept on the receipt")
    .action(lazily(async () => (await import("../verbs/answers")).approve));
  verb("deny <id>", "Refuse a held call.")
    .requiredOption("--reason <text>", "told to the agent")
    .action(lazily(async () => (await import("../verbs/answers")).deny));
}
