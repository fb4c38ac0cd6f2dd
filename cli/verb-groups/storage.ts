import type { Command } from "commander";
import { lazily } from "../lazily";

export function addStorageVerbs(program: Command): void {
  program
    .command("prune")
    .description("Delete the files of old runs, and what crashes left behind. Journals and receipts stay.")
    .option("--older-than <age>", "such as 90d; the default is BELAY_RETENTION, and without it no run is pruned")
    .option("--dry-run", "say what would go, and delete nothing")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/prune")).prune));
  program
    .command("backup <file>")
    .description("Write the database, the blobs and the keys to one file. Belay may be running.")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/backup")).backup));
  program
    .command("restore <file>")
    .description("Fill an empty installation from a backup. Unfinished runs are paused.")
    .option("--no-pause", "let them go on; only if Belay has not run since the backup was made")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/backup")).restore));
}
