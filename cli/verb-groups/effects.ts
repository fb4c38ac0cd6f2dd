import type { Command } from "commander";

export function addEffectVerbs(_program: Command): void {}
