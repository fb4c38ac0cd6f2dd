import type { Prisma } from "@/server/database/generated/client";
import type { ProposalRow } from "../loop/read";
import { canaryView, findCanary, type CanaryView } from "./read-canary";

/** Whether a proposal can be promoted, or what a person made of it. */
export interface Standing {
  /**
   * `stale`: the version that it was measured against is not the current one. `blocked`: a canary is open.
   * `canary`: it was promoted through one, whatever came of that.
   */
  state: "not_accepted" | "ready" | "stale" | "blocked" | "promoted" | "canary" | "dismissed";
  sentence: string;
  /** The project's current harness version. */
  current: number;
  /** Its own, or the one that blocks it. */
  canary: CanaryView | null;
  decidedBy: string | null;
  decidedAt: string | null;
  reason: string | null;
}

type Tables = Pick<Prisma.TransactionClient, "promotion" | "canary" | "canaryRun">;
type Said = Pick<Standing, "state" | "sentence"> & { canary?: CanaryView };

export async function standingOf(tables: Tables, proposal: ProposalRow, current: number): Promise<Standing> {
  const { id, version } = proposal;
  const promotion = await tables.promotion.findFirst({ where: { proposalId: id } });
  const said = async (): Promise<Said> => {
    if (!promotion) return undecided(tables, proposal, current);
    const { decision, canaryId, decidedBy } = promotion;
    if (decision === "dismissed") return { state: "dismissed", sentence: `${decidedBy} dismissed it.` };
    if (canaryId === null) {
      const since = current === version ? "New runs get it." : `Version ${current} has been made current since.`;
      return { state: "promoted", sentence: `${decidedBy} promoted it, as version ${version}. ${since}` };
    }
    const canary = await canaryView(tables, await findCanary(tables, canaryId));
    return { state: "canary", sentence: `${decidedBy} gave it a canary. ${canary.sentence}`, canary };
  };
  return {
    canary: null,
    ...(await said()),
    current,
    decidedBy: promotion?.decidedBy ?? null,
    decidedAt: promotion?.decidedAt.toISOString() ?? null,
    reason: promotion?.reason ?? null,
  };
}

async function undecided(tables: Tables, proposal: ProposalRow, current: number): Promise<Said> {
  const { projectId, status, improvement } = proposal;
  if (status !== "accepted") {
    const why = status === "evaluating" ? "is still being measured" : `was ${status}`;
    return { state: "not_accepted", sentence: `Only an accepted proposal takes a decision, and this one ${why}.` };
  }
  if (current !== improvement.baseline) {
    const sentence = `It was measured against version ${improvement.baseline}, and version ${current} is current. Promoting it would drop what differs between those two.`;
    return { state: "stale", sentence };
  }
  const open = await tables.canary.findFirst({ where: { projectId, endedAt: null } });
  if (!open) return { state: "ready", sentence: `It was measured against version ${current}, which is still current.` };
  const sentence = `Version ${open.version} is on trial as a canary, and a project tries one change at a time.`;
  return { state: "blocked", sentence, canary: await canaryView(tables, open) };
}
