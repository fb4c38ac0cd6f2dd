import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { readSome } from "@/server/journal/read";
import { idleFor } from "@/server/machine/idle";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { inTime } from "../in-time";
import { claimCursor, followRun, releaseCursor, runsBehind, unfollowRun } from "./cursors";
import type { Collector } from "./otlp";
import { traceSettingsOf } from "./settings";
import { spansOf } from "./spans";

export interface Tracing {
  /** Does `work` on a run, and sees that what it commits is exported. */
  around(runId: string, work: () => Promise<void>): Promise<void>;
  /** Exports what is left, for a few seconds at most. The rest stays for the next process. */
  stop(): Promise<void>;
}

const LAST_PASS_MS = 5000;
const GRPC_INVALID_ARGUMENT = 3;
/** The collector will never take these spans, so sending them again would only hold up the rest. */
const REFUSED_FOR_GOOD = new Set<unknown>([400, 413, GRPC_INVALID_ARGUMENT]);

const UNTRACED: Tracing = { around: (_runId, work) => work(), stop: async () => {} };

/**
 * Spans are made from the journal after its commits, and a cursor moves once the collector has them. So a run never waits
 * for a collector, and neither a crash nor an outage loses a span. `own` leaves out the runs that others worked on.
 */
export async function startTracing({ env }: Settings, journal: Journal, runs: "all" | "own"): Promise<Tracing> {
  const settings = traceSettingsOf(env);
  if (!settings) return UNTRACED;
  const collector = await (await import("./otlp")).openCollector(settings);
  const own = runs === "own" ? new Set<string>() : undefined;
  const stopping = new AbortController();
  let isFailing = false;

  const pass = async (): Promise<void> => {
    try {
      for (const run of await runsBehind(journal.database)) {
        if (!own || own.has(run.runId)) await exportRun(journal, collector, run, settings.withContent);
      }
      isFailing = false;
    } catch (error) {
      if (isFailing) return;
      isFailing = true;
      log.warn(`Could not export traces, and will try again: ${codeOf(error) ?? messageOf(error)}`);
    }
  };
  const passing = (async () => {
    while (await idleFor(settings.everyMs, stopping.signal)) await pass();
  })();

  const follow = (runId: string): Promise<void> =>
    followRun(journal.database, runId).catch((error: unknown) => {
      if (!isOutage(error)) log.warn({ runId }, `Could not trace the run: ${messageOf(error)}`);
    });
  return {
    async around(runId, work) {
      own?.add(runId);
      await follow(runId);
      // Again afterwards, because a pass may have let the run go just before it came due.
      await work().finally(() => follow(runId));
    },
    async stop() {
      stopping.abort();
      await inTime(LAST_PASS_MS, passing.then(pass).then(collector.close)).catch(() =>
        log.warn("Some spans were not exported in time. The next worker sends them."),
      );
    },
  };
}

async function exportRun(
  journal: Journal,
  collector: Collector,
  { runId, headSeq }: { runId: string; headSeq: number },
  withContent: boolean,
): Promise<void> {
  for (let seq = 0; seq < headSeq;) {
    let cursor = await claimCursor(journal, runId);
    if (!cursor) return;
    try {
      // Collectors limit a request's size: gRPC to 4 MiB by default.
      const events = await readSome(journal, runId, { seq: cursor.seq });
      if (events.length === 0) return;
      const { state, spans } = spansOf(cursor.state, events, withContent);
      await collector.send(spans).catch((error: unknown) => {
        if (!REFUSED_FOR_GOOD.has((error as { code?: unknown } | undefined)?.code)) throw error;
        log.warn({ runId }, `The collector refused ${spans.length} spans, which are dropped: ${messageOf(error)}`);
      });
      seq = events.at(-1)!.seq;
      cursor = { seq, state };
    } catch (error) {
      // One damaged journal must not stop the traces of every other run.
      if (!(error instanceof BelayError)) throw error;
      log.warn({ runId }, `Its trace cannot be exported: ${error.message}`);
      return await unfollowRun(journal.database, runId);
    } finally {
      await releaseCursor(journal, runId, cursor);
    }
  }
}
