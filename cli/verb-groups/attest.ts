import type { Command } from "commander";
import { withParameters } from "../given-parameters";
import { lazily } from "../lazily";
import { inProject } from "../project-option";

export function addAttestVerbs(program: Command): void {
  withParameters(inProject(program.command("attest <file>")))
    .description("Verify a branch that was made elsewhere. Needs no agent, and never prompts.")
    .requiredOption("--ref <ref>", "the branch, tag or commit to verify")
    .option("--base <ref>", "where the work started; by default, the merge base with the default branch")
    .option("--json", "print one JSON object")
    .option("--dsse <file>", "write the signed receipt")
    .option("--sign-key <file>", "sign it with this Ed25519 key")
    .option("--junit <file>", "write the checks and their tests as JUnit XML")
    .option("--summary <file>", "append the receipt as Markdown")
    .action(lazily(async () => (await import("../verbs/attest")).attest));
}
