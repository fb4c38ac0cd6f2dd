import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import type { CanaryTerms } from "@/server/run/canary";
import { addSwitch, lockCurrent } from "../harness/save";
import type { ProposalRow } from "../loop/read";
import { addCanary } from "./canary";
import { standingOf, type Standing } from "./standing";

interface Deciding {
  by: string;
  reason?: string | undefined;
}

/** Makes an accepted proposal's version current, or with `canary`, gives it a share first. */
export function promoteProposal(
  database: Database,
  proposal: ProposalRow,
  { by, reason, canary }: Deciding & { canary?: CanaryTerms | undefined },
): Promise<Standing> {
  const { id, organisationId, projectId } = proposal;
  const subject = { target: id, version: proposal.version, ...canary };
  return audited(database, subject, async (tx) => {
    const { current } = await requireState(tx, proposal, ["ready"]);
    const version = proposal.version!;
    const decided = { proposalId: id, projectId, decidedBy: by, reason };
    if (canary) {
      const trial = { ...canary, organisationId, projectId, version, proposalId: id, startedBy: by };
      const { id: canaryId } = await addCanary(tx, trial, current);
      await tx.promotion.create({ data: { ...decided, decision: "canary", canaryId } });
      return standingOf(tx, proposal, current);
    }
    await tx.promotion.create({ data: { ...decided, decision: "promoted" } });
    const why = reason ?? `Promoted from the proposal ${id}.`;
    await addSwitch(tx, { projectId, previous: current, version, switchedBy: by, reason: why });
    return standingOf(tx, proposal, version);
  });
}

/** Takes an accepted proposal out of the inbox. Its draft stays. */
export function dismissProposal(
  database: Database,
  proposal: ProposalRow,
  { by, reason }: Deciding,
): Promise<Standing> {
  const { id, projectId } = proposal;
  return audited(database, { target: id }, async (tx) => {
    const { current } = await requireState(tx, proposal, ["ready", "stale", "blocked"]);
    await tx.promotion.create({ data: { proposalId: id, projectId, decision: "dismissed", decidedBy: by, reason } });
    return standingOf(tx, proposal, current);
  });
}

async function requireState(
  tx: Prisma.TransactionClient,
  proposal: ProposalRow,
  allowed: Standing["state"][],
): Promise<Standing> {
  const standing = await standingOf(tx, proposal, await lockCurrent(tx, proposal.projectId));
  if (allowed.includes(standing.state)) return standing;
  throw new BelayError("conflict", `${oneLine(standing.sentence, 1000)} ${wayOut(standing, proposal)}`.trim());
}

function wayOut({ state, canary }: Standing, { id, version, improvement }: ProposalRow): string {
  const unmeasured = `"belay canary start ${version}" still tries version ${version} on a share of runs.`;
  switch (state) {
    case "stale":
      return `Run "belay improve" again to measure against the current version, or go back with "belay harnesses activate ${improvement.baseline}". "belay proposals dismiss ${id}" drops it.`;
    case "blocked":
      return `Wait for its end, or end it with "belay canary stop".`;
    case "dismissed":
      return unmeasured;
    case "canary":
      return `"belay canary show ${canary?.id}" has the rest.`;
    default:
      return "";
  }
}
