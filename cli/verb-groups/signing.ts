import type { Command } from "commander";

export function addSigningVerbs(_program: Command): void {}
