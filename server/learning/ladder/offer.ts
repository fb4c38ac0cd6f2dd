import { counted } from "@/server/receipt/figures";
import { OFFER_THRESHOLD, RUNS_BEFORE, STEP_WORDS, STEPS, type Step } from "@/server/run/lessons";
import type { Lesson } from "./lessons";
import type { PastRun } from "./past-runs";
import { patternsOf } from "./recurrence";

export interface Standing {
  /** The step that is offered, if any. */
  offer: Step | null;
  /** Why it is, or what it would take. */
  sentence: string;
}

/** `runs` are the project's latest, and `lessons` the pattern's, both newest first. */
export function standingOf(
  patternKey: string,
  runs: PastRun[],
  lessons: Pick<Lesson, "step" | "isInForce" | "adoptedAt" | "reached">[],
  dismissedAt: Date | undefined,
): Standing {
  const top = STEPS.map((step) => lessons.find((each) => each.isInForce && each.step === step)).findLast(Boolean);
  const step = STEPS[top ? STEPS.indexOf(top.step) + 1 : 0];
  if (!step) return { offer: null, sentence: "Policy is the last step." };

  const lastAdoption = (top ?? lessons[0])?.adoptedAt ?? new Date(0);
  const isDismissed = dismissedAt !== undefined && dismissedAt >= lastAdoption;
  const since = isDismissed ? dismissedAt : lastAdoption;
  const failed = top
    ? runs.filter((run) => top.reached(run) && patternsOf(run).includes(patternKey))
    : runs.slice(0, RUNS_BEFORE).filter(({ failure }) => failure?.patternKey === patternKey);
  const failures = failed.filter(({ startedAt }) => startedAt >= since).length;
  const needed = top && !isDismissed ? 1 : OFFER_THRESHOLD;
  const where = isDismissed
    ? "since the offer was dismissed"
    : top
      ? `that had the ${STEP_WORDS[top.step].title.toLowerCase()}`
      : lessons[0]
        ? "since its last lesson, which is no longer in force"
        : `of the latest ${RUNS_BEFORE}`;
  const seen = `It happened in ${failures === 0 ? "no run" : counted(failures, "run")} ${where}.`;
  if (failures >= needed) return { offer: step, sentence: seen };
  return { offer: null, sentence: `${seen} A step is offered ${needed === 1 ? "if it comes back" : `at ${needed}`}.` };
}
