import type { Command } from "commander";

export function addArtifactVerbs(_program: Command): void {}
