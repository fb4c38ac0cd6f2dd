import type { Command } from "commander";
import { lazily } from "../lazily";

export function addArtifactVerbs(program: Command): void {
  program
    .command("artifacts <run>")
    .description("List the files that a run's checks kept, such as screenshots.")
    .option("--json", "print JSON")
    .option("--save <dir>", "also write each to DIR/attempt-N/CHECK/NAME")
    .action(lazily(async () => (await import("../verbs/artifacts")).artifacts));
}
