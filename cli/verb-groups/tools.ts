import type { Command } from "commander";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function addToolVerbs(program: Command): void {
  const tools = program.command("tools").description("Register HTTP tools and MCP servers on the project.");
  tools
    .command("list", { isDefault: true })
    .description("List the project's HTTP tools and MCP servers.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/tools")).listTools));
  tools
    .command("add <file>")
    .description("Register the tools that a YAML file declares, replacing those of the same name.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/tools")).addTools));
  tools
    .command("remove <name>")
    .description("Remove a registered tool. Runs that have started keep it.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/tools")).removeTool));
  inProject(tools);
}
