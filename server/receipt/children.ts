import type { Report, Role } from "@/server/run/child-events";
import type { RunState } from "@/server/run/state";
import { counted, formatSpend } from "./figures";
import { listed, type Gap } from "./not-verified";
import { unpricedUnderBudget } from "./spend-sentences";

export interface ReceiptChild extends Pick<Report, "verdict" | "stop" | "changed" | "turns" | "activeMs" | "cost"> {
  runId: string;
  role: Role;
  label: string;
  readOnly: boolean;
  /** Its hash covers the child's whole journal. */
  journalHead: Report["head"];
}

/** A run's place in a family. Each part is absent when there is none. */
export interface FamilyRecord {
  /** This is the account of a part of that run's work, and only that run's result can be accepted. */
  parent?: { runId: string; role: Role };
  /** The receipt's own turns and cost include theirs. */
  children?: ReceiptChild[];
  /** The children are candidates, and the receipt's files and evidence are those of the first in `ranking`. */
  bestOf?: { candidates: number; ranking: string[]; reason: string | null };
}

export function familyRecordOf({ parent, family, contest }: RunState): FamilyRecord {
  const children = family.children.flatMap(({ runId, role, label, readOnly = false, report }) => {
    if (!report) return [];
    const { verdict, stop, changed, turns, activeMs, cost, head } = report;
    return [{ runId, role, label, readOnly, verdict, stop, changed, turns, activeMs, cost, journalHead: head }];
  });
  return {
    ...(parent && { parent: { runId: parent.runId, role: parent.role } }),
    ...(children.length > 0 && { children }),
    ...(contest && { bestOf: { candidates: contest.entrants.length, ranking: [], reason: null, ...contest.choice } }),
  };
}

export function inRankOrder({ children = [], bestOf }: FamilyRecord): ReceiptChild[] {
  const place = ({ runId }: ReceiptChild): number => bestOf?.ranking.indexOf(runId) ?? 0;
  return children.toSorted((one, other) => place(one) - place(other));
}

/** The winner's own risks are the run's. These are what the contest adds. */
export function contestRisks({ contest, contract }: RunState): string[] {
  const others = contest?.entrants.filter(({ agent }) => agent !== contract.agent) ?? [];
  const unpriced = others
    .flatMap(({ model, fallback, summariser }) => [model, fallback, summariser])
    .find((each) => each?.priced === false);
  const scripted = others.filter(({ model }) => model?.scripted).map(({ name }) => name);
  return [
    ...(unpriced && contract.budget.usd !== undefined ? [unpricedUnderBudget(unpriced.id)] : []),
    ...(scripted.length > 0 ? [`Candidates whose model is scripted: ${listed(scripted)}.`] : []),
  ];
}

/** The one gap of a subagent, for which no check runs. Undefined for any other run. */
export function subagentGaps({ parent }: RunState): Gap[] | undefined {
  if (parent?.role !== "subagent") return undefined;
  return [{ name: "task", reason: `Nothing checks a subagent's work until ${parent.runId} is verified.` }];
}

/** How a child ended, in a word or two. A subagent has no verdict to speak of. */
function endOfChild(role: Role, { verdict, stop }: Pick<Report, "verdict" | "stop">): string {
  const end = role === "subagent" && !stop ? "handed back" : verdict;
  return stop ? `${end} (${stop.reason})` : end;
}

export function describeChild(child: Omit<ReceiptChild, "runId" | "label" | "journalHead">): string {
  const files = child.readOnly ? "read-only" : `${counted(child.changed, "file")} changed`;
  return `${endOfChild(child.role, child)}, ${files}, ${counted(child.turns, "turn")}, ${formatSpend(child.cost)}`;
}
