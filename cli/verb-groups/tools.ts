import type { Command } from "commander";

export function addToolVerbs(_program: Command): void {}
