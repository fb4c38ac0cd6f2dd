import type { Command } from "commander";
import { lazily } from "../lazily";

export function addProjectVerbs(program: Command): void {
  const project = program.command("project").description("Keep projects, with their caps and concurrency limits.");
  project
    .command("list", { isDefault: true })
    .description("List the projects, with their spend, limits and runs.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/projects")).list));
  project
    .command("create <name>")
    .description("Create a project.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/projects")).create));
  project
    .command("limits [name]")
    .description("Show or change a project's limits. With no name, the default project's.")
    .option("--daily <usd>", "the cap for a day of UTC, or none")
    .option("--monthly <usd>", "the cap for a month of UTC, or none")
    .option("--concurrency <n>", "the most runs at once, or none")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/projects")).limits));
}
