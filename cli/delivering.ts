import { setTimeout as sleep } from "node:timers/promises";
import type { RunDeliveryView } from "@/server/automation/delivery/views";
import { oneLine } from "@/server/base/visible";
import { outlastOutage } from "@/server/database/outlast";
import { UNDER_WAY } from "@/server/run/delivery";
import type { Api, Connection } from "./connect";
import { tell } from "./output";
import { Progress } from "./progress";
import { shutdownSignal } from "./shutdown";

const LOOK_EVERY_MS = 150;

interface Telling {
  quiet: boolean;
  /** Steps from before this time are not told. */
  since?: string | undefined;
}

/** Watches a run's deliveries, and works on them if there is no server. */
export async function seeDelivered(
  connection: Connection,
  work: ((runId: string, stop: AbortSignal) => Promise<void>) | undefined,
  runId: string,
  telling: Telling,
): Promise<RunDeliveryView[]> {
  const done = new AbortController();
  const stop = AbortSignal.any([shutdownSignal(), done.signal]);
  const [views] = await Promise.all([
    watchDeliveries(connection, runId, telling, stop).finally(() => done.abort()),
    work?.(runId, stop).finally(() => done.abort()),
  ]);
  return views;
}

/** Tells what becomes of a run's deliveries, until each has ended or waits for something that may take long. */
export async function watchDeliveries(
  connection: Connection,
  runId: string,
  telling: Telling,
  stop: AbortSignal,
): Promise<RunDeliveryView[]> {
  const views = await watch(connection, runId, telling, stop);
  if (!telling.quiet) for (const line of views.flatMap((view) => nextFor(connection, view))) tell(oneLine(line));
  return views;
}

async function watch(
  { api, journal }: Connection,
  runId: string,
  { quiet, since = "" }: Telling,
  stop: AbortSignal,
): Promise<RunDeliveryView[]> {
  const progress = new Progress();
  const told = new Map<string, number>();
  try {
    for (;;) {
      const { items } = await outlastOutage(() => api.delivery.list.query({ runId }), stop);
      for (const { id, history } of quiet ? [] : items.toReversed()) {
        const news = history.slice(told.get(id) ?? 0).filter(({ at }) => at >= since);
        progress.show(news.map(({ tone, text }) => ({ tone, text: oneLine(text) })));
        told.set(id, history.length);
      }
      // Alone, nobody works on the delivery whose turn it is.
      const isBusy = items.some((item) => item.isBusy || (item.waitsFor === "turn" && !journal));
      if (stop.aborted || !(isBusy || (await isDialActing(api, items)))) return items;
      await sleep(LOOK_EVERY_MS);
    }
  } finally {
    progress.pause();
  }
}

/** On a follow-up. The run's status is read first, since the dial's review makes the delivery busy again. */
async function isDialActing(api: Api, items: RunDeliveryView[]): Promise<boolean> {
  for (const { id, resultRunId } of items.filter(
    (item) => item.waitsFor === "acceptance" && item.followUps.length > 0,
  )) {
    const { awaitsDial } = await api.runs.get.query({ runId: resultRunId });
    const now = await api.delivery.get.query({ id });
    if (awaitsDial || now.isBusy || now.waitsFor !== "acceptance") return true;
  }
  return false;
}

function nextFor(
  { journal }: Connection,
  { id, state, url, waitsFor, retryAt, resultRunId }: RunDeliveryView,
): string[] {
  if (!UNDER_WAY.includes(state)) return [];
  const link = url ? [`The pull request: ${url}`] : [];
  if (state === "needs_person") return [...link, `Next: belay delivery retry ${id}, or belay delivery abandon ${id}`];
  if (waitsFor === "verdict") return [...link, `It waits for ${resultRunId}. See "belay resume ${resultRunId}".`];
  const needsWorker = retryAt !== null || waitsFor === "hold" || waitsFor === "turn";
  return journal && needsWorker
    ? [...link, `No server is running. Go on later with "belay delivery retry ${id}".`]
    : link;
}
