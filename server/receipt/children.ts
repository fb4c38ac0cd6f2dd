import type { Report, Role } from "@/server/run/child-events";
import type { RunState } from "@/server/run/state";
import { counted, formatSpend } from "./figures";
import type { Gap } from "./not-verified";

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
}

export function familyRecordOf({ parent, family }: RunState): FamilyRecord {
  const children = family.children.flatMap(({ runId, role, label, readOnly = false, report }) => {
    if (!report) return [];
    const { verdict, stop, changed, turns, activeMs, cost, head } = report;
    return [{ runId, role, label, readOnly, verdict, stop, changed, turns, activeMs, cost, journalHead: head }];
  });
  return {
    ...(parent && { parent: { runId: parent.runId, role: parent.role } }),
    ...(children.length > 0 && { children }),
  };
}

/** The one gap of a subagent, for which no check runs. Undefined for any other run. */
export function subagentGaps({ parent }: RunState): Gap[] | undefined {
  if (parent?.role !== "subagent") return undefined;
  return [{ name: "task", reason: `Nothing checks a subagent's work until ${parent.runId} is verified.` }];
}

/** How a child ended, in a word or two. A subagent has no verdict to speak of. */
export function endOfChild(role: Role, { verdict, stop }: Pick<Report, "verdict" | "stop">): string {
  const end = role === "subagent" && !stop ? "handed back" : verdict;
  return stop ? `${end} (${stop.reason})` : end;
}

export function describeChild(child: Omit<ReceiptChild, "runId" | "label" | "journalHead">): string {
  const files = child.readOnly ? "read-only" : `${counted(child.changed, "file")} changed`;
  return `${endOfChild(child.role, child)}, ${files}, ${counted(child.turns, "turn")}, ${formatSpend(child.cost)}`;
}
