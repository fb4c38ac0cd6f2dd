import type { Command, CommandOptions } from "commander";

/** Adds a verb that takes --json. */
export function jsonVerb(parent: Command, usage: string, description: string, options?: CommandOptions): Command {
  return parent.command(usage, options).description(description).option("--json", "print JSON");
}
