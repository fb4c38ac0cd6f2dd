import type { Command } from "commander";

export function addRuleVerbs(_program: Command): void {}
