import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audit } from "@/server/database/audit";
import type { Delivery as Row, Prisma } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { withSignals, type Signalling } from "@/server/journal/signals";
import { runsStartedBy } from "@/server/receipt/deliveries";
import { deliveryAfter, stateOf, type Delivery, type MoveOf } from "@/server/run/delivery";
import type { Move } from "@/server/run/delivery-events";

export type { Row };

export interface DatedMove {
  at: string;
  move: Move;
}

/** Someone else has moved the delivery on, or has taken it over. */
export class Overtaken extends Error {}

export function movesIn({ moves }: Pick<Row, "moves">): DatedMove[] {
  return JSON.parse(moves) as DatedMove[];
}

/** Undefined until a worker has read its terms from the run's contract. */
export function deliveryIn(row: Pick<Row, "id" | "moves">): Delivery | undefined {
  return movesIn(row).reduce<Delivery | undefined>(
    (before, { move }) => deliveryAfter(row.id, before, move),
    undefined,
  );
}

export async function findDelivery({ database }: Journal, id: string): Promise<Row> {
  const row = await database.prisma.delivery.findFirst({ where: { id } });
  if (row) return row;
  throw new BelayError("not_found", `There is no delivery "${oneLine(id)}". "belay deliveries" lists them.`);
}

/** Stores a delivery with its request, and makes it due. An id that exists changes nothing. */
export function createDelivery(
  journal: Journal,
  owner: Pick<Row, "id" | "organisationId" | "projectId" | "runId">,
  move: MoveOf<"requested">,
  alongside?: (tx: Prisma.TransactionClient) => Promise<void>,
): Promise<Row> {
  return withSignals(journal, owner.runId, async (signalling) => {
    const { tx } = signalling;
    const earlier = await tx.delivery.findFirst({ where: { id: owner.id } });
    if (earlier) return earlier;
    await alongside?.(tx);
    await audit(journal.database, tx, { target: owner.runId, delivery: owner.id });
    const row = await tx.delivery.create({ data: { ...owner, runs: { create: { runId: owner.runId } } } });
    await wake(tx, [row.id]);
    return write(signalling, row, move, {});
  });
}

/**
 * Adds a move to the row and sends it to the run's journal, in one transaction. Throws `Overtaken` unless the row is
 * still as it was read and, for a worker, still leased under `leaseEpoch`.
 */
export function recordMove(journal: Journal, row: Row, move: Move, leaseEpoch?: number): Promise<Row> {
  return withSignals(journal, row.runId, async (signalling) => {
    await audit(journal.database, signalling.tx, { target: row.id });
    const moved = await write(signalling, row, move, leaseEpoch === undefined ? {} : { leaseEpoch });
    if (leaseEpoch === undefined) await wake(signalling.tx, [row.id]);
    return moved;
  });
}

/** For anyone but the lease holder. `choose` sees the delivery afresh whenever another move has come between. */
export async function interject(
  journal: Journal,
  id: string,
  choose: (delivery: Delivery | undefined) => Move | undefined,
): Promise<Row> {
  for (;;) {
    const row = await findDelivery(journal, id);
    const move = choose(deliveryIn(row));
    try {
      return move ? await recordMove(journal, row, move) : row;
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}

export async function wake(sql: Pick<Prisma.TransactionClient, "$executeRaw">, ids: string[]): Promise<void> {
  if (ids.length > 0) await sql.$executeRaw`SELECT wake_deliveries(${ids}::text[])`;
}

async function write({ tx, send }: Signalling, row: Row, move: Move, fence: { leaseEpoch?: number }): Promise<Row> {
  const { id, version } = row;
  const delivery = deliveryAfter(id, deliveryIn(row), move);
  const { place, pull, end } = delivery;
  const data = {
    moves: JSON.stringify([...movesIn(row), { at: new Date().toISOString(), move }]),
    version: version + 1,
    state: stateOf(delivery),
    waitsFor: delivery.wait ?? null,
    connectionId: place?.connectionId ?? null,
    branch: place?.branch ?? null,
    target: place?.target ?? null,
    pullNumber: pull?.number ?? null,
    mergedCommit: end?.kind === "merged" ? end.commit : null,
  };
  const { count } = await tx.delivery.updateMany({ where: { id, version, ...fence }, data });
  if (count === 0) throw new Overtaken(`${id} has moved on.`);
  const workflows = "request" in move && move.request ? [move.request.workflowId] : [];
  const links = [...runsStartedBy(move), ...workflows].map((runId) => ({ runId, deliveryId: id }));
  if (links.length > 0) await tx.deliveryRun.createMany({ data: links, skipDuplicates: true });
  await send(`${id}-${data.version}`, { type: "delivery.moved", deliveryId: id, move });
  return { ...row, ...data };
}
