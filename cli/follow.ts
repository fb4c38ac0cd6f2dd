import { setTimeout as sleep } from "node:timers/promises";
import type { RunView } from "@/server/api/views";
import { outlastOutage } from "@/server/database/outlast";
import { kindOf } from "@/server/run/outside";
import { activityAfter } from "./activity";
import { tagged } from "./child-story";
import type { Api } from "./connect";
import { familyReader } from "./family-reader";
import { Progress } from "./progress";
import { linesOf } from "./story";

const QUICKEST_LOOK_MS = 25;
const SLOWEST_LOOK_MS = 400;

export interface Following {
  /** Events up to this one happened earlier, and are not told again. */
  afterSeq: number;
  /** Tell only the warnings that come with a new run. */
  quiet: boolean;
  /** Warnings that were given before the run began. */
  told?: string[] | undefined;
  /** Ask for approvals in the terminal. */
  ask: boolean;
  /** Stay while the run waits for an answer from elsewhere. */
  stay: boolean;
  /** Called once, if the run takes a remote agent and has not finished. */
  onRemote?(): Promise<void>;
  stop: AbortSignal;
}

export interface Followed {
  view: RunView;
  /** Why Belay could not go on with the run. */
  interruption?: string;
}

/** Tells a run's story as it happens, until it finishes, needs a person, is interrupted, or `stop` aborts. */
export async function follow(api: Api, runId: string, following: Following): Promise<Followed> {
  const { afterSeq, quiet, stay, stop, told = [] } = following;
  const unread = familyReader(api, runId, afterSeq, stop);
  const look = async (): Promise<RunView> =>
    (await outlastOutage(() => api.runs.get.query({ runId }), stop)) as RunView;
  const progress = new Progress();
  let { ask } = following;
  let pauseMs = QUICKEST_LOOK_MS;
  try {
    for (;;) {
      // The status is read first, so that the story is told at least as far as the status has come.
      const view = await look();
      const interruptions = new Map<string, string>();
      for await (const { event, before, after, tag, isOld } of unread()) {
        if (!before && kindOf(after) === "remote" && view.status !== "finished") await following.onRemote?.();
        if (isOld) continue;
        pauseMs = QUICKEST_LOOK_MS;
        if (event.type === "run.interrupted") interruptions.set(tag, event.message);
        else interruptions.delete(tag);
        const all = interruptions.has(tag) ? [] : tagged(tag, event, linesOf(event, before, after));
        const lines = all.filter(({ text }) => !told.includes(text));
        progress.show(quiet ? lines.filter(({ tone }) => tone === "warn" && event.type === "run.created") : lines);
        if (!quiet) progress.busy(`${tag} ${activityAfter(event, after)}`.trimStart());
      }
      const [interruption] = interruptions.values();
      if (interruption) return { view: await look(), interruption };
      if ((view.status === "finished" && !view.awaitsDial) || stop.aborted) return { view };

      const isAsking = [view, ...(view.children ?? [])].some(({ status }) => status === "waiting");
      const request = isAsking ? view.pendingApprovals[0] : undefined;
      if (request && ask) {
        progress.pause();
        ask = await (await import("./ask")).askInPlace(api, runId, request, stop);
        continue;
      }
      if ((view.status === "waiting" || view.status === "paused") && !stay) return { view };
      await sleep(pauseMs);
      pauseMs = Math.min(pauseMs * 1.3, SLOWEST_LOOK_MS);
    }
  } finally {
    progress.pause();
  }
}

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}
