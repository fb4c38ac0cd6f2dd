import { outlastOutage } from "@/server/database/outlast";
import type { EventOf, JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { RunState } from "@/server/run/state";
import { brokenChain, emptyHead, unlink, type Head, type StoredEvent } from "./chain";
import type { Journal } from "./journal";

export const EVENTS_PER_PAGE = 500;
/** What a stream holds for a reader that has stopped reading: this, and one event more. */
const STREAMED_BYTES = 512 * 1024;

// Postgres knows a value's length without fetching it.
const READ_SOME = `
  SELECT seq, type, body, hash FROM (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS bytes_before
    FROM events WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT ${EVENTS_PER_PAGE}
  ) AS page
  WHERE bytes_before < ${STREAMED_BYTES} ORDER BY seq`;

export async function readEvents(
  { database }: Journal,
  runId: string,
  after: Partial<Head> & { seq: number },
): Promise<JournalEvent[]> {
  const rows = await database.prisma.event.findMany({
    where: { runId, seq: { gt: after.seq } },
    orderBy: { seq: "asc" },
    take: EVENTS_PER_PAGE,
  });
  return unlink(runId, after.seq === 0 ? emptyHead(runId) : after, rows);
}

/** As `readEvents`, and bounded in bytes too. */
export async function readSome(
  { database }: Journal,
  runId: string,
  after: Partial<Head> & { seq: number },
): Promise<JournalEvent[]> {
  const { rows } = await database.pool.query<StoredEvent>(READ_SOME, [runId, after.seq]);
  return unlink(runId, after.seq === 0 ? emptyHead(runId) : after, rows);
}

export async function creationOf({ database }: Journal, runId: string): Promise<EventOf<"run.created">> {
  const [first] = unlink(runId, emptyHead(runId), await database.prisma.event.findMany({ where: { runId, seq: 1 } }));
  if (first?.type !== "run.created") throw brokenChain(runId, 1);
  return first;
}

/** Folds the whole journal, checking its chain. `headSeq` is how far it is known to reach. */
export async function readRun(journal: Journal, { id, headSeq }: { id: string; headSeq: number }): Promise<RunState> {
  const run = await readOnFrom(journal, id, undefined);
  if (run.head.seq < headSeq) throw brokenChain(id, run.head.seq + 1);
  return run;
}

/** Folds the events that came after a state which was read earlier. */
export async function readOnFrom(journal: Journal, id: string, known: RunState | undefined): Promise<RunState> {
  let run = known;
  for await (const page of pagesOfEvents(journal, id, known?.head)) run = page.reduce<RunState | undefined>(fold, run);
  if (!run) throw brokenChain(id, 1);
  return run;
}

/** The journal as it stands, from `head` on. */
export async function* pagesOfEvents(
  journal: Journal,
  id: string,
  head: Head = emptyHead(id),
): AsyncGenerator<JournalEvent[]> {
  for (let after = head; ;) {
    const page = await readEvents(journal, id, after);
    yield page;
    if (page.length < EVENTS_PER_PAGE) return;
    after = page.at(-1)!;
  }
}

/** Every event after `seq`, once and in order, as it is committed. Ends when it has caught up with a finished run. */
export async function* followEvents(
  journal: Journal,
  runId: string,
  seq: number,
  signal: AbortSignal,
): AsyncGenerator<JournalEvent> {
  let head: Partial<Head> & { seq: number } = { seq };
  let behind = true;
  let wake = (): void => {};
  const look = (): void => {
    behind = true;
    wake();
  };
  const unlisten = journal.presence.on("appended", (id) => (id === undefined || id === runId) && look());
  // The generator may be held at a `yield` by a reader that never comes back.
  const leave = (): void => {
    unlisten();
    look();
  };
  signal.addEventListener("abort", leave);
  try {
    while (!signal.aborted) {
      if (!behind) await new Promise<void>((resolve) => (wake = resolve));
      behind = false;
      const row = await outlastOutage(
        () =>
          journal.database.prisma.run.findUniqueOrThrow({
            where: { id: runId },
            select: { status: true, headSeq: true },
          }),
        signal,
      );
      while (head.seq < row.headSeq && !signal.aborted) {
        const events = await outlastOutage(() => readSome(journal, runId, head), signal);
        const last = events.at(-1);
        if (!last) throw brokenChain(runId, head.seq + 1);
        yield* events;
        head = { seq: last.seq, hash: last.hash };
      }
      if (row.status === "finished") return;
    }
  } finally {
    unlisten();
    signal.removeEventListener("abort", leave);
  }
}
