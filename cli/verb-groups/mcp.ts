import type { Command } from "commander";

export function addMcpVerbs(_program: Command): void {}
