import { Option, type Command } from "commander";
import { MAX_TRIALS_PER_CASE } from "@/server/run/evals";
import {
  DEFAULT_LOOKS,
  DEFAULT_LOOP_TRIALS,
  DEFAULT_PROPOSALS,
  DEFAULT_ROUNDS,
  MAX_LOOKS,
  MAX_PROPOSALS,
  MAX_ROUNDS,
  MIN_PROPOSER_TOKENS,
  PROPOSAL_STATUSES,
} from "@/server/run/improvements";
import { lazily } from "../lazily";
import { inProject } from "../project-option";
import { withTrialOptions, type WholeNumber } from "./evals";
import { addPromotionVerbs } from "./promotion";

const verbs = (): Promise<typeof import("../verbs/improve")> => import("../verbs/improve");
const reads = (): Promise<typeof import("../verbs/improvements")> => import("../verbs/improvements");

function verbOf(group: Command, usage: string, description: string): Command {
  return group
    .command(usage, { isDefault: usage === "list" })
    .description(description)
    .option("--json", "print JSON");
}

export function addImproveVerbs(program: Command, wholeNumber: WholeNumber): void {
  withTrialOptions(inProject(program.command("improve <suite>")), wholeNumber, { bySplit: false })
    .description("Have a model propose changes to the harness, and measure them. Exits 0 if one was accepted, else 1.")
    .option("--proposer <model>", "proposes the changes; by default --model, or BELAY_MODEL")
    .option("--proposer-tokens <n>", "the proposer's window", wholeNumber(MIN_PROPOSER_TOKENS, 10_000_000))
    .option("--model <id>", "the agent's, in place of each case's")
    .option("--agent <name>", "built-in, claude-code, codex, opencode, gemini or a command")
    .option("--harness <version>", "in place of the current one")
    .option("--rounds <n>", "the most rounds", wholeNumber(1, MAX_ROUNDS), DEFAULT_ROUNDS)
    .option("--proposals <n>", "in each round", wholeNumber(1, MAX_PROPOSALS), DEFAULT_PROPOSALS)
    .option("--looks <n>", "proposals that may try the held-out cases", wholeNumber(1, MAX_LOOKS), DEFAULT_LOOKS)
    .option("--trials <n>", "of each case and side", wholeNumber(1, MAX_TRIALS_PER_CASE), DEFAULT_LOOP_TRIALS)
    .option("--max-trials <n>", "the most trials in all", wholeNumber(1, 1_000_000))
    .option("--json", "print one JSON object")
    .action(lazily(async () => (await verbs()).improve));

  const listing = (group: Command, description: string): Command =>
    inProject(verbOf(group, "list", description))
      .option("--suite <name>", "only those of this suite")
      .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000));

  const loops = program.command("improvements").description("Read improvement loops, and guide their proposer.");
  listing(loops, "List improvement loops, newest first.").action(lazily(async () => (await reads()).list));
  verbOf(loops, "show <improvement>", "Show a loop's rounds and proposals.").action(
    lazily(async () => (await reads()).show),
  );
  verbOf(loops, "resume <improvement>", "Go on with a loop that was interrupted, and follow it to its end.").action(
    lazily(async () => (await verbs()).resume),
  );
  verbOf(loops, "cancel <improvement>", "Cancel a loop and its trials under way.").action(
    lazily(async () => (await verbs()).cancel),
  );
  inProject(verbOf(loops, "skills <suite>", "Show the skills that guide a suite's proposer."))
    .option("--history", "list every version")
    .action(lazily(async () => (await reads()).skills));
  inProject(verbOf(loops, "skill <suite> <name> <text>", "Revise one of them. An empty text removes it.")).action(
    lazily(async () => (await reads()).saveSkill),
  );

  const proposals = program
    .command("proposals")
    .description("Read and promote changes that were proposed for the harness.");
  listing(proposals, "List proposals, newest first.")
    .addOption(new Option("--status <status>", "only these").choices(PROPOSAL_STATUSES))
    .action(lazily(async () => (await reads()).proposals));
  verbOf(proposals, "show <proposal>", "Show a proposal's edits, evidence, prediction and measurements.").action(
    lazily(async () => (await reads()).proposal),
  );
  addPromotionVerbs(proposals);
}
