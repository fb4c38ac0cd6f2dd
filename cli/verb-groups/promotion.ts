import type { Command } from "commander";
import { lazily } from "../lazily";
import { withCanaryTerms } from "./canary";

/** For the group `proposals`. */
export function addPromotionVerbs(proposals: Command): void {
  const verb = (usage: string, description: string): Command =>
    proposals
      .command(usage)
      .description(description)
      .option("--json", "print JSON")
      .option("--reason <text>", "kept with the decision");
  withCanaryTerms(
    verb("promote <proposal>", "Make an accepted proposal's version the current one.").option(
      "--canary",
      "first give it a share of new runs; each option below implies this",
    ),
  ).action(lazily(async () => (await import("../verbs/promotion")).promote));
  verb("dismiss <proposal>", "Decline to promote an accepted proposal.").action(
    lazily(async () => (await import("../verbs/promotion")).dismiss),
  );
}
