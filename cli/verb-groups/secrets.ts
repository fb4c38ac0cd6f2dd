import type { Command } from "commander";

export function addSecretVerbs(_program: Command): void {}
