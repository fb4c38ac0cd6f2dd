import { BelayError } from "@/server/base/errors";
import type { Deliver } from "@/server/contract/deliver";
import type { Connection } from "@/server/forge/connections";
import { pathMatcher } from "@/server/policy/paths";
import type { Base } from "@/server/run/values";
import type { Job } from "./job";
import { deliveryIn, findDelivery } from "./rows";

/** A branch that names no connection is made in the source, where that is a repository on this machine. */
export function goesToForge({ to, forge, target }: Deliver, base: Base): boolean {
  if (to !== "branch") return to === "pull_request";
  return forge !== undefined || target !== undefined || base.kind !== "repository" || base.uploaded === true;
}

/** A lead may take a grant back at any time, so this is asked before each piece of work. */
export function requireTarget({ name, targets, defaultBranch }: Connection, target: string): void {
  if (targets.length > 0 ? pathMatcher(targets)(target) : target === defaultBranch) return;
  const granted = targets.length > 0 ? targets.join(", ") : defaultBranch;
  throw new BelayError("forbidden", `The connection ${name} allows changes for ${granted}, and not for ${target}. A lead can add it.`);
}

export function requireMerging({ name, merge }: Connection): void {
  if (!merge) throw new BelayError("forbidden", `The connection ${name} does not allow Belay to merge. A lead can allow that.`);
}

/** Fixes the repository, the target and the branch, which is always one of Belay's own. */
export async function choosePlace(job: Job): Promise<undefined> {
  const { ask } = job.delivery;
  const reverted = ask.kind === "revert" ? deliveryIn(await findDelivery(job.journal, ask.of))?.place : undefined;
  const terms = ask.kind === "result" ? ask.terms : undefined;
  const { connection } = await job.forge(reverted?.connectionId ?? terms?.forge);
  const target = reverted?.target ?? terms?.target ?? connection.defaultBranch;
  requireTarget(connection, target);
  const { runId, number } = job.row;
  const earlier = await job.journal.database.prisma.delivery.count({ where: { runId, number: { lt: number } } });
  const branch = `belay/${runId}${reverted ? "-revert" : ""}${earlier > (reverted ? 1 : 0) ? `-${earlier + 1}` : ""}`;
  const { id: connectionId, name: forge, repository } = connection;
  return job.move({ kind: "placed", place: { connectionId, forge, repository, target, branch } });
}
