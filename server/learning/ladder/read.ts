import type { Lesson as LessonRow } from "@/server/database/generated/client";
import { checkNamesOf, type Step } from "@/server/run/lessons";
import { listPatterns } from "../diagnosis/patterns";
import { draftsOf } from "./drafts";
import { evidenceOf, titleOf } from "./evidence";
import { lessonsOf, type Change, type Lesson } from "./lessons";
import { standingOf, type Standing } from "./offer";
import { outcomeOf, type Outcome } from "./outcome";
import { pastRuns, type PastRun, type Reading } from "./past-runs";
import { countOf, patternsOf } from "./recurrence";

export type ChangeView =
  Exclude<Change, { kind: "checks" }> | { kind: "checks"; checks: string[]; contracts: string[] | null };

export interface LessonView {
  id: string;
  patternKey: string;
  title: string;
  step: Step;
  text: string;
  change: ChangeView;
  adoptedBy: string;
  adoptedAt: string;
  isInForce: boolean;
  outcome: Outcome;
}

export interface Offer {
  patternKey: string;
  title: string;
  step: Step;
  sentence: string;
}

export interface Ladder extends Standing {
  patternKey: string;
  title: string;
  /** Newest first. */
  lessons: LessonView[];
  drafts: Record<Step, string>;
}

export async function readLadder(reading: Reading, patternKey: string): Promise<Ladder> {
  const evidence = await evidenceOf(reading, patternKey);
  const runs = await pastRuns(reading);
  const [found] = await standingsOf(reading, runs, [patternKey]);
  const { standing, lessons } = found!;
  const views = lessons.map((lesson) => lessonView(lesson, runs));
  return { patternKey, title: titleOf(evidence), ...standing, lessons: views, drafts: draftsOf(evidence) };
}

/** The pattern that last occurred comes first. */
export async function listOffers(reading: Reading): Promise<Offer[]> {
  const { journal, projectId } = reading;
  const runs = await pastRuns(reading);
  const keys = [...new Set(runs.flatMap(patternsOf))];
  const offers: Offer[] = [];
  for (const { patternKey, standing } of await standingsOf(reading, runs, keys)) {
    if (!standing.offer) continue;
    const [pattern] = await listPatterns(journal.database, { projectId, key: patternKey });
    if (pattern)
      offers.push({ patternKey, title: titleOf(pattern), step: standing.offer, sentence: standing.sentence });
  }
  return offers;
}

export async function lessonViews(reading: Reading, rows: LessonRow[]): Promise<LessonView[]> {
  if (rows.length === 0) return [];
  const { journal, projectId } = reading;
  const runs = await pastRuns(reading);
  return (await lessonsOf({ database: journal.database, projectId }, rows)).map((lesson) => lessonView(lesson, runs));
}

export function changeView(change: Change): ChangeView {
  return change.kind === "checks"
    ? { kind: "checks", checks: checkNamesOf(change), contracts: change.contracts }
    : change;
}

async function standingsOf(
  { journal: { database }, projectId }: Reading,
  runs: PastRun[],
  keys: string[],
): Promise<{ patternKey: string; standing: Standing; lessons: Lesson[] }[]> {
  const where = { projectId, patternKey: { in: keys } };
  const rows = await database.prisma.lesson.findMany({ where, orderBy: { number: "desc" } });
  const all = await lessonsOf({ database, projectId }, rows);
  const dismissals = await database.prisma.lessonDismissal.findMany({ where });
  return keys.map((patternKey) => {
    const lessons = all.filter((lesson) => lesson.patternKey === patternKey);
    const dismissedAt = dismissals.find((each) => each.patternKey === patternKey)?.dismissedAt;
    return { patternKey, lessons, standing: standingOf(patternKey, runs, lessons, dismissedAt) };
  });
}

function lessonView(lesson: Lesson, runs: PastRun[]): LessonView {
  const { id, patternKey, title, step, text, change, adoptedBy, adoptedAt, isInForce, before, reached } = lesson;
  const counts = (run: PastRun): boolean =>
    reached(run) && (!before.contracts || before.contracts.includes(run.name) || patternsOf(run).includes(patternKey));
  return {
    id,
    patternKey,
    title,
    step,
    text,
    change: changeView(change),
    adoptedBy,
    adoptedAt: adoptedAt.toISOString(),
    isInForce,
    outcome: outcomeOf(before, countOf(patternKey, runs.filter(counts), runs)),
  };
}
