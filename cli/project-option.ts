import type { Command } from "commander";

export interface ProjectOption {
  project?: string;
}

/** Gives `--project` to a verb, or to each verb of a group. */
export function inProject(command: Command): Command {
  if (command.commands.length === 0) return command.option("--project <project>", "its name or id");
  for (const verb of command.commands) inProject(verb);
  return command;
}
