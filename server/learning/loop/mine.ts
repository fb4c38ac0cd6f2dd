import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import type { JournalEvent } from "@/server/run/events";
import type { Weakness } from "@/server/run/improvements";
import type { RunState } from "@/server/run/state";
import { cluster } from "../diagnosis/cluster";
import { diagnose } from "../diagnosis/diagnose";
import { stepOf } from "../playbook/account";
import type { LoopRow } from "./terms";

const MAX_MINED = 200;
const MAX_WEAKNESSES = 6;
const MAX_EXAMPLES = 3;

/** A failed held-in trial, as the proposer may read it. It tells no more of a hidden check than the agent was told. */
export interface Example {
  /** Such as R2. `R2.14` is its event 14. */
  label: string;
  /** The key of its weakness. */
  weakness: string;
  runId: string;
  case: string;
  objective: string;
  steps: { seq: number; text: string; isCited: boolean }[];
}

export interface BaselineTrial {
  case: string;
  state: string;
  runId: string | null;
  detail: string | null;
}

/** The baseline's held-in trials in this loop, newest first. */
export async function baselineTrials({ database }: Journal, { rounds }: LoopRow): Promise<BaselineTrial[]> {
  const evalIds = rounds.flatMap((round) => [round.miningEvalId, round.heldInEvalId].flatMap((id) => id ?? []));
  const rows = await database.prisma.evalTrial.findMany({
    where: { evalId: { in: evalIds }, variant: 0, case: { split: "held_in" } },
    orderBy: [{ eval: { number: "desc" } }, { place: "asc" }],
    select: { state: true, runId: true, detail: true, case: { select: { name: true } } },
  });
  return rows.map((row) => ({ ...row, case: row.case.name }));
}

/** The commonest first. */
export async function mine(journal: Journal, trials: BaselineTrial[]): Promise<Weakness[]> {
  const diagnoses = [];
  for (const { runId, case: name } of trials.filter(({ state }) => state === "failed").slice(0, MAX_MINED)) {
    const diagnosis = runId && diagnose((await readTrial(journal, runId)).events);
    if (diagnosis) diagnoses.push({ ...diagnosis, runId, case: name });
  }
  return cluster(diagnoses)
    .slice(0, MAX_WEAKNESSES)
    .map(({ key, cause, members }) => {
      const byCase = [...new Map(members.map((each) => [each.case, each])).values()].toSorted((one, other) =>
        one.case.localeCompare(other.case),
      );
      return {
        key,
        cause,
        summary: byCase[0]!.summary,
        cases: byCase.map((each) => each.case),
        trials: members.length,
        examples: byCase
          .slice(0, MAX_EXAMPLES)
          .map((each) => ({ runId: each.runId, case: each.case, seqs: each.citations.map(({ seq }) => seq) })),
      };
    });
}

export async function examplesOf(journal: Journal, weaknesses: Weakness[]): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { key, examples: trials } of weaknesses) {
    for (const { runId, case: name } of trials) {
      const { events, run, told } = await readTrial(journal, runId);
      const cited = new Map(diagnose(events)?.citations.map(({ seq, why }) => [seq, why]));
      const steps = events.flatMap(({ seq }) => {
        const text = told.get(seq) ?? cited.get(seq);
        return text === undefined ? [] : [{ seq, text, isCited: cited.has(seq) }];
      });
      const label = `R${examples.length + 1}`;
      examples.push({ label, weakness: key, runId, case: name, objective: run.contract.objective, steps });
    }
  }
  return examples;
}

/** Every trace that reaches a proposer is read here. */
async function readTrial(
  journal: Journal,
  runId: string,
): Promise<{ events: JournalEvent[]; run: RunState; told: Map<number, string> }> {
  const events: JournalEvent[] = [];
  const told = new Map<number, string>();
  let last: RunState | undefined;
  for await (const { event, run } of historyOf(journal, runId)) {
    const step = last && stepOf(event, last, run);
    if (step) told.set(event.seq, step);
    events.push(event);
    last = run;
    if (run.finished) break;
  }
  if (last?.trial?.split !== "held_in") throw new Error(`${runId} is no held-in trial.`);
  return { events, run: last, told };
}
