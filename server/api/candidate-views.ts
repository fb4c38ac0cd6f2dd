import type { Run } from "@/server/database/generated/client";
import type { Verdict } from "@/server/run/records";
import type { RunStatus, RunSummary } from "@/server/run/summary";
import { withFamilyStatus } from "./family-views";
import type { Context } from "./trpc";

export interface CandidateView extends Pick<
  RunSummary,
  "model" | "agent" | "scripted" | "attempts" | "turns" | "activeMs" | "cost" | "stopReason"
> {
  name: string;
  runId: string;
  status: RunStatus;
  verdict: Verdict | null;
  /** 1 for the winner. Null until all have finished. */
  rank: number | null;
}

/** For a run with `best_of`: its candidates as they stand, in the contract's order. */
export async function candidatesOf(context: Context, row: Run): Promise<{ candidates?: CandidateView[] }> {
  const { bestOf, ranking = [] } = JSON.parse(row.summary) as RunSummary;
  if (bestOf === undefined) return {};
  const where = { parentId: row.id };
  const rows = await context.journal.database.prisma.run.findMany({ where, orderBy: { number: "asc" } });
  const candidates = (await withFamilyStatus(context, rows)).map((child): CandidateView => {
    const summary = JSON.parse(child.summary) as RunSummary;
    const { model, agent, scripted, attempts, turns, activeMs, cost, stopReason } = summary;
    return {
      name: summary.parent?.label ?? summary.name,
      runId: child.id,
      status: child.status as RunStatus,
      verdict: child.verdict as Verdict | null,
      rank: ranking.indexOf(child.id) + 1 || null,
      stopReason,
      model,
      agent,
      scripted,
      attempts,
      turns,
      activeMs,
      cost,
    };
  });
  return { candidates };
}
