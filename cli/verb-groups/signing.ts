import type { Command } from "commander";
import { lazily } from "../lazily";

export function addSigningVerbs(program: Command): void {
  program
    .command("key")
    .description("Print the public key that receipts are signed with.")
    .option("--all", "print every key that was ever used, the current one first")
    .action(lazily(async () => (await import("../verbs/key")).key))
    .command("rotate")
    .description("Retire the signing key, and print the public key of the next.")
    .action(lazily(async () => (await import("../verbs/key")).rotate));
  program
    .command("bundle <run>")
    .description("Export a run's signed receipt with all that it takes to check it elsewhere.")
    .option("--output <file>", 'where to write it; "-" for stdout (default: RUN.belay)')
    .action(lazily(async () => (await import("../verbs/bundle")).bundle));
  program
    .command("verify <file>")
    .description("Check an envelope or a bundle, offline.")
    .requiredOption("--key <pem>", "a file of public keys, or the PEM itself")
    .option("--rerun", "rebuild a bundle's result here and run its checks again")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("../verbs/verify")).verify));
}
