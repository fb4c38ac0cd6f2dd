import picomatch from "picomatch";
import { BelayError } from "@/server/base/errors";
import type { Deliver } from "@/server/contract/deliver";
import type { Database } from "@/server/database/connect";
import {
  connectionOf,
  connectionRow,
  connectionTo,
  type Connection,
  type ForgeStore,
} from "@/server/forge/connections";
import type { RunState } from "@/server/run/state";
import type { Base } from "@/server/run/values";
import type { Job } from "./job";
import { deliveryIn, findDelivery } from "./rows";

/** A branch that names no connection is made in the source, where that is a repository on this machine. */
export function goesToForge({ to, forge, target }: Deliver, base: Base): boolean {
  if (to !== "branch") return to === "pull_request";
  return forge !== undefined || target !== undefined || base.kind !== "repository" || base.uploaded === true;
}

/** A lead may take a grant back at any time, so this is asked before each piece of work. */
export function requireTarget(connection: Connection, target: string): void {
  if (allows(connection, target)) return;
  const { name, targets, defaultBranch } = connection;
  const granted = targets.length > 0 ? targets.join(", ") : defaultBranch;
  throw new BelayError(
    "forbidden",
    `The connection ${name} allows changes for ${granted}, and not for ${target}. A lead can add it.`,
  );
}

function allows({ targets, defaultBranch }: Connection, target: string): boolean {
  return targets.length > 0 ? picomatch(targets, { dot: true, nonegate: true })(target) : target === defaultBranch;
}

export function requireMerging({ name, merge }: Connection): void {
  if (!merge)
    throw new BelayError("forbidden", `The connection ${name} does not allow Belay to merge. A lead can allow that.`);
}

/** Refuses at once what a worker could only put to a person. */
export async function requireGranted(database: Database, { projectId, base }: RunState, terms: Deliver): Promise<void> {
  if (!goesToForge(terms, base)) return;
  const connection = await connectionFor({ database, projectId }, terms.forge, base);
  requireTarget(connection, terms.target ?? connection.defaultBranch);
  if (terms.merge) requireMerging(connection);
}

/** By name, or else the one whose repository the run started from, or else the only one. */
async function connectionFor(
  store: Omit<ForgeStore, "settings">,
  name: string | undefined,
  base: Base,
): Promise<Connection> {
  const ofSource = name === undefined && base.source !== null ? await connectionTo(store, base.source) : undefined;
  return ofSource ?? connectionOf(await connectionRow(store, name));
}

/** Fixes the repository, the target and the branch, which is always one of Belay's own. */
export async function choosePlace(job: Job, base: Base): Promise<undefined> {
  const { ask } = job.delivery;
  const reverted = ask.kind === "revert" ? deliveryIn(await findDelivery(job.journal, ask.of))?.place : undefined;
  const terms = ask.kind === "result" ? ask.terms : undefined;
  const store = { database: job.journal.database, projectId: job.row.projectId };
  const connection = await connectionFor(store, reverted?.connectionId ?? terms?.forge, base);
  const target = reverted?.target ?? terms?.target ?? connection.defaultBranch;
  requireTarget(connection, target);
  const { runId, number } = job.row;
  const before = await job.journal.database.prisma.delivery.findMany({ where: { runId, number: { lt: number } } });
  // One that ended with no place has used no name on the forge.
  const earlier = before.filter((row) => row.connectionId !== null || !deliveryIn(row)?.end).length;
  const branch = `belay/${runId}${reverted ? "-revert" : ""}${earlier > (reverted ? 1 : 0) ? `-${before.length + 1}` : ""}`;
  const { id: connectionId, name: forge, repository } = connection;
  return job.move({ kind: "placed", place: { connectionId, forge, repository, target, branch } });
}
