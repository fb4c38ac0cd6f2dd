import type { Approval } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { winnerOf } from "@/server/run/contest";
import { readActivity, type Activity } from "./activity";

// SQL, because a reader whose token is held to one project takes in the runs of the others too.
const APPROVALS = `
  SELECT status, requested_at AS "requestedAt", answered_at AS "answeredAt" FROM approvals WHERE run_id = ANY($1)`;

/** A run that a person started, with all its children. */
export interface Family {
  root: Activity;
  /** The root, its subagents, and the winning candidate with its own. */
  own: Activity[];
  /** The candidates that did not win, with their subagents. */
  rivals: Activity[];
  /** From their rows, since an event says when a worker took the answer in, not when it was given. */
  approvals: Pick<Approval, "status" | "requestedAt" | "answeredAt">[];
}

export async function readFamily(journal: Journal, row: { id: string; headSeq: number }): Promise<Family> {
  const root = await readActivity(journal, row);
  const [own, rivals]: [Activity[], Activity[]] = [[root], []];
  const addChildren = async (parent: Activity, isOwn: boolean): Promise<void> => {
    for (const child of parent.run.family.children) {
      if (!child.report) continue;
      const activity = await readActivity(journal, { id: child.runId, headSeq: child.report.head.seq });
      const counts = isOwn && (child.role !== "candidate" || child === winnerOf(parent.run));
      (counts ? own : rivals).push(activity);
      await addChildren(activity, counts);
    }
  };
  await addChildren(root, true);
  const askers = [...own, ...rivals].filter(({ run }) => run.approvals.length > 0).map(({ run }) => run.runId);
  const approvals = askers.length === 0 ? [] : (await journal.database.pool.query(APPROVALS, [askers])).rows;
  return { root, own, rivals, approvals };
}

export function totalOf<Each>(all: Each[], valueOf: (each: Each) => number): number {
  return all.reduce((sum, each) => sum + valueOf(each), 0);
}
