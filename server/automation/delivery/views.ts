import type { Journal } from "@/server/journal/journal";
import {
  describeMove,
  receiptDeliveryOf,
  runsStartedBy,
  toneOfMove,
  type ReceiptDelivery,
} from "@/server/receipt/deliveries";
import { resultRunOf, UNDER_WAY } from "@/server/run/delivery";
import type { DeliveryWait } from "@/server/run/delivery-events";
import type { RunSummary } from "@/server/run/summary";
import { deliveryIn, movesIn, type Row } from "./rows";

/** After this many failed tries the waits grow long. */
export const QUICK_TRIES = 3;

export interface RunDeliveryView extends ReceiptDelivery {
  projectId: string;
  /** The run that it was asked of. */
  runId: string;
  runName: string;
  /** That run, or the follow-up whose result is on its way now. */
  resultRunId: string;
  waitsFor: DeliveryWait | null;
  /** It will move on shortly, with nobody doing anything. */
  isBusy: boolean;
  /** After a failure that may pass. */
  retryAt: string | null;
  hasPatch: boolean;
  createdAt: string;
  history: { at: string; text: string; tone: ReturnType<typeof toneOfMove>; runIds: string[] }[];
}

/** A row whose terms no worker has read yet is shown as asked for by its contract. */
const NOT_BEGUN = {
  what: "what its contract asks for",
  state: "working",
  detail: "Under way.",
  requestedBy: "its contract",
  repository: null,
  target: null,
  branch: null,
  commit: null,
  number: null,
  url: null,
} as const;

export async function viewsOf({ database }: Journal, rows: Row[]): Promise<RunDeliveryView[]> {
  const read = rows.map((row) => {
    const delivery = deliveryIn(row);
    return { row, delivery, resultRunId: (delivery && resultRunOf(delivery)) ?? row.runId };
  });
  const ids = read.flatMap(({ row, delivery, resultRunId }) => [
    row.runId,
    resultRunId,
    ...(delivery?.rebased?.runIds ?? []),
  ]);
  const select = { id: true, status: true, summary: true, _count: { select: { signals: true } } } as const;
  const runs = new Map(
    (await database.prisma.run.findMany({ where: { id: { in: ids } }, select })).map((run) => [run.id, run]),
  );

  return read.map(({ row, delivery, resultRunId }) => {
    const [owner, result] = [runs.get(row.runId), runs.get(resultRunId)];
    const isJournalBehind = owner?.status === "finished" && owner._count.signals > 0;
    const isResultComing = row.waitsFor === "verdict" && ["queued", "running"].includes(result?.status ?? "");
    const isStill = (runId: string): boolean => ["paused", "waiting"].includes(runs.get(runId)?.status ?? "");
    const isVerifying = row.waitsFor === "verification" && !delivery?.rebased?.runIds.some(isStill);
    const isUnderWay = UNDER_WAY.some((state) => state === row.state);
    return {
      ...(delivery ? receiptDeliveryOf(delivery) : { ...NOT_BEGUN, id: row.id, verifications: [], followUps: [] }),
      projectId: row.projectId,
      runId: row.runId,
      runName: owner ? (JSON.parse(owner.summary) as RunSummary).name : row.runId,
      resultRunId,
      waitsFor: delivery?.wait ?? null,
      isBusy: isJournalBehind || isInHand(row) || (isUnderWay && (isResultComing || isVerifying)),
      retryAt: row.notBefore?.toISOString() ?? null,
      hasPatch: delivery?.end?.kind === "delivered" && delivery.end.patch !== undefined,
      createdAt: row.createdAt.toISOString(),
      history: movesIn(row).map(({ at, move }) => ({
        at,
        text: describeMove(move),
        tone: toneOfMove(move),
        runIds: runsStartedBy(move),
      })),
    };
  });
}

function isInHand({ dueAt, notBefore, failures, woken, leaseHolder }: Row): boolean {
  if (leaseHolder !== null) return true;
  if (notBefore) return failures <= QUICK_TRIES && notBefore.getTime() < Date.now() + 2 ** QUICK_TRIES * 1000;
  return dueAt !== null && (woken || dueAt.getTime() <= Date.now());
}
