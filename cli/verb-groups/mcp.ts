import { Argument, type Command } from "commander";
import { RISKS } from "@/server/contract/risks";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function addMcpVerbs(program: Command): void {
  const mcp = program.command("mcp").description("Review the tools of MCP servers.");
  mcp
    .command("list [tool]", { isDefault: true })
    .description("List MCP tools with their classes, or show one tool's definition.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/mcp")).listMcpTools));
  mcp
    .command("discover <server>")
    .description("Ask a registered server for its tools now.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/mcp")).discoverMcpServer));
  mcp
    .command("class <tool>")
    .addArgument(new Argument("<risk>").choices(RISKS))
    .description("Give an MCP tool its risk class, and accept its definition.")
    .option("--digest <digest>", "the definition that you saw; needed once it has changed")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/mcp")).classMcpTool));
  inProject(mcp);
}
