import type { Command } from "commander";

export function addPolicyVerbs(_program: Command): void {}
