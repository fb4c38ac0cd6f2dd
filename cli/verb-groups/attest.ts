import type { Command } from "commander";

export function addAttestVerbs(_program: Command): void {}
