import type { Journal } from "@/server/journal/journal";
import { claimDueLabels, claimIntake } from "@/server/learning/diagnosis/queue";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

const SWEEP_MS = 15_000;
/** Each try may cost money, so one that keeps killing its worker is given up. */
const MAX_TRIES = 3;

/** Diagnoses failed runs by the rules, and has each project's labeller label those that it is to. */
export function keepDiagnosing(settings: Settings, journal: Journal): { stop(): Promise<unknown> } {
  const rules = new DueLoop(journal, {
    doing: "diagnose a run",
    channel: "diagnoses",
    sweepMs: SWEEP_MS,
    mostInHand: 1,
    claim: (most) => claimIntake(journal.database, most),
    async work({ runId }) {
      const { takeInOrSetAside } = await import("@/server/learning/diagnosis/intake");
      await takeInOrSetAside(journal, runId);
    },
  });
  const labels = new DueLoop(journal, {
    doing: "label a run",
    channel: "labels",
    sweepMs: SWEEP_MS,
    mostInHand: 2,
    claim: (most) => claimDueLabels(journal.database, most),
    async work(claim, cutOff) {
      const { label, storeLabel } = await import("@/server/learning/diagnosis/label");
      if (claim.tries <= MAX_TRIES) return label(settings, journal, claim, cutOff);
      return storeLabel(journal, claim, { note: `The labeller was interrupted ${MAX_TRIES} times.` });
    },
  });
  return { stop: () => Promise.all([rules.stop(), labels.stop()]) };
}
