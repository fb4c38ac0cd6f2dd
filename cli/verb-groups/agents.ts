import type { Command } from "commander";
import { lazily } from "../lazily";

export function addAgentVerbs(program: Command): void {
  const agents = program.command("agents").description("Manage this machine's presets of agent.acp.");
  agents
    .command("list", { isDefault: true })
    .description("List the presets of agent.acp, and what each lacks on this machine.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/agents")).listAgents));
  agents
    .command("install <preset>")
    .description("Install a preset on this machine ahead of its first run, and print its folder.")
    .action(lazily(async () => (await import("../verbs/agents")).installAgent));
}
