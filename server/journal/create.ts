import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audit } from "@/server/database/audit";
import type { Prisma } from "@/server/database/generated/client";
import { unpricedUnderCap } from "@/server/receipt/spend-sentences";
import type { RunEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import { summarise } from "@/server/run/summary";
import { readHasCap } from "./caps";
import { emptyHead, link } from "./chain";
import type { Journal } from "./journal";
import { postEvents } from "./outbox";
import { CHANNELS } from "./presence";
import { requireUnpruned } from "./pruned";

/** Begins the stored name of a trial's contract, a workflow and its stages, and no other, so that they are no saved contracts. */
const UNLISTED = "\n";
/** For a query on `contract_versions`. */
export const IS_SAVED_CONTRACT: string = `NOT starts_with(name, '${UNLISTED}')`;

export function unlisted(name: string): string {
  return UNLISTED + name;
}

export interface NewRun {
  /** By default, a new one. */
  runId?: string;
  organisationId: string;
  projectId: string;
  contractText: string;
  directory: string | undefined;
  idempotencyKey: string | undefined;
  /** From `sealRunSecrets`, or the column of another run of the project, to inherit its secrets. */
  sealedSecrets?: string | null | undefined;
  facts: Omit<
    Extract<RunEvent, { type: "run.created" }>,
    "type" | "runId" | "organisationId" | "projectId" | "contractVersion" | "contractDigest"
  >;
}

/** Stores a run with its first event, and returns its id. A key that was used before gives the run it started. */
export function createRun({ database }: Journal, input: NewRun): Promise<string> {
  const { organisationId, projectId, directory, idempotencyKey, facts } = input;
  return database.prisma.$transaction(async (tx) => {
    // A fork names its parent's blobs without putting them, so the parent must keep them until this commits.
    if (facts.fork) await requireUnpruned(tx, facts.fork.of, "it cannot be forked");
    // One start at a time in a project, so that neither a version number nor a key is used twice.
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    const earlier = idempotencyKey && (await tx.run.findFirst({ where: { organisationId, idempotencyKey } }));
    if (earlier) return earlier.id;

    if (facts.fork) await requireUnpruned(tx, facts.fork.of, "it cannot be forked");
    const terms = [facts, ...Object.values(facts.workflow?.pins ?? {}).map((pin) => pin.terms)];
    const agents = terms.flatMap((each) => [each, ...(each.entrants ?? [])]);
    const models = agents.flatMap(({ model, fallback, summariser }) => [model, fallback, summariser]);
    const unpriced = [...models, ...terms.map(({ judge }) => judge)].find((model) => model?.priced === false);
    if (unpriced && (await readHasCap(tx, projectId))) throw new BelayError("bad_input", unpricedUnderCap(unpriced.id));

    const runId = input.runId ?? newId("run");
    const savedAs = facts.trial || facts.workflow ? unlisted(facts.name) : facts.name;
    const version = await versionOf(tx, projectId, savedAs, input.contractText);
    await insertRun(
      tx,
      { runId, organisationId, projectId, contractVersion: version.version, contractDigest: version.digest, ...facts },
      {
        contractVersionId: version.id,
        directory,
        idempotencyKey,
        sealedSecrets: input.sealedSecrets,
        forDelivery: facts.attested?.forDelivery,
        rollbackOf: facts.rollback?.of,
        forkOf: facts.fork?.of,
      },
    );
    await audit(database, tx, { target: runId, contract: facts.name, from: facts.fork?.of ?? facts.rollback?.of });
    return runId;
  });
}

/** Writes a run's row and its first event, and makes it due. */
export async function insertRun(
  tx: Prisma.TransactionClient,
  created: Omit<Extract<RunEvent, { type: "run.created" }>, "type">,
  columns: Partial<Prisma.RunUncheckedCreateInput> & { contractVersionId: string },
): Promise<void> {
  const { runId, organisationId, projectId } = created;
  const { event, stored } = link(emptyHead(runId), { type: "run.created", ...created });
  const run = fold(undefined, event);
  await tx.run.create({
    data: {
      ...columns,
      id: runId,
      organisationId,
      projectId,
      evalId: created.trial?.evalId,
      workflow: created.workflow && created.name,
      headSeq: event.seq,
      status: "queued",
      usd: run.cost.usd,
      summary: JSON.stringify(summarise(run)),
    },
  });
  await tx.event.create({ data: { runId, ...stored } });
  if (created.canary)
    await tx.canaryRun.create({ data: { runId, canaryId: created.canary.id, side: created.canary.side } });
  await postEvents(tx, [event], run);
  await tx.$executeRaw`UPDATE runs SET due_at = date_trunc('milliseconds', now()) WHERE id = ${runId}`;
  await tx.$executeRaw`SELECT pg_notify(${CHANNELS.due}, ${runId}), pg_notify(${CHANNELS.appended}, ${runId})`;
}

export async function versionOf(
  tx: Prisma.TransactionClient,
  projectId: string,
  name: string,
  text: string,
): Promise<{ id: string; version: number; digest: string }> {
  const digest = sha256(text);
  const same = await tx.contractVersion.findFirst({ where: { projectId, name, digest } });
  if (same) return same;
  const version = (await tx.contractVersion.count({ where: { projectId, name } })) + 1;
  return tx.contractVersion.create({ data: { id: newId("con"), projectId, name, version, digest, text } });
}
