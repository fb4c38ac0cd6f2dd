import type { Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

const verbs = (): Promise<typeof import("../verbs/upkeep")> => import("../verbs/upkeep");

export function addUpkeepVerbs(program: Command): void {
  const group = program
    .command("upkeep")
    .description("Keep docs, code, dependencies and tests in order, on a schedule.");
  group
    .command("list")
    .description("List the upkeep templates.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await verbs()).list));
  inProject(group.command("add [templates...]"))
    .description("Fit templates to a repository, by default all, and save each with a schedule. Exits 1 if none fits.")
    .option("--source <source>", "the repository: a folder or a git URL", ".")
    .option("--cron <line>", "in place of each template's weekly schedule")
    .option("--timezone <zone>", "an IANA time zone; by default this machine's")
    .option("--model <id>", "the model for their runs, such as anthropic/MODEL")
    .option("--agent <name>", "claude-code, codex, opencode, gemini, or the command line of an ACP agent")
    .option("--deliver <how>", "pull_request, branch or patch")
    .option("--json", "print JSON")
    .action(lazily(async () => (await verbs()).add));
}
