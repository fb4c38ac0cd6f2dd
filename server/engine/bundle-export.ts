import type { Run } from "@/server/database/generated/client";
import { brokenChain } from "@/server/journal/chain";
import { refuseChild } from "@/server/journal/family";
import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { refusePruned } from "@/server/journal/pruned";
import { EVENTS_PER_PAGE, readRun } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { BUNDLE_MARK, frame } from "@/server/signing/frames";
import { bundledBlobs } from "./bundle-blobs";
import { familyOf } from "./bundle-family";
import { envelopeOf } from "./envelope";

/** A piece ends with the blob that takes it past this size. */
const PIECE_BYTES = 8 * 1024 * 1024;

/** Where a piece starts: after so many events, events of children, or blobs. */
export const BUNDLE_CURSOR = /^(events|children|blobs)-(\d{1,9})$/;

export interface Piece {
  frames: Buffer[];
  nextCursor: string | null;
}

/** One piece of a finished run's bundle. The pieces, joined in order, are the file. */
export function bundlePiece(settings: Settings, journal: Journal, row: Run, cursor: string | null): Promise<Piece> {
  refuseChild(row, "bundled alone");
  refusePruned(row, "it cannot be bundled");
  if (cursor === null) return opening(settings, journal, row);
  const [, part, after] = BUNDLE_CURSOR.exec(cursor) ?? [];
  if (part === "children") return childEvents(journal, row, Number(after));
  return part === "events" ? events(journal, row, Number(after)) : blobs(journal, row, Number(after));
}

async function opening(settings: Settings, journal: Journal, row: Run): Promise<Piece> {
  const envelope = await envelopeOf(settings, journal, await readRun(journal, row));
  const { text } = await journal.database.prisma.contractVersion.findUniqueOrThrow({
    where: { id: row.contractVersionId },
  });
  return {
    frames: [BUNDLE_MARK, frame("envelope", JSON.stringify(envelope)), frame("contract", text)],
    nextCursor: "events-0",
  };
}

async function events({ database }: Journal, { id }: Run, after: number): Promise<Piece> {
  const rows = await database.prisma.event.findMany({
    where: { runId: id, seq: { gt: after } },
    orderBy: { seq: "asc" },
    take: EVENTS_PER_PAGE,
  });
  return {
    frames: rows.map(({ body }) => frame("event", body)),
    nextCursor: rows.length === EVENTS_PER_PAGE ? `events-${after + rows.length}` : "children-0",
  };
}

/** Each descendant's journal, as far as its parent's vouches for it. */
async function childEvents(journal: Journal, row: Run, after: number): Promise<Piece> {
  let seq = after;
  for (const { runId, head } of (await storedFamily(journal, row)).slice(1)) {
    if (seq >= head.seq) {
      seq -= head.seq;
      continue;
    }
    const rows = await journal.database.prisma.event.findMany({
      where: { runId, seq: { gt: seq, lte: head.seq } },
      orderBy: { seq: "asc" },
      take: EVENTS_PER_PAGE,
    });
    return { frames: rows.map(({ body }) => frame("child", body)), nextCursor: `children-${after + rows.length}` };
  }
  return blobs(journal, row, 0);
}

async function storedFamily(journal: Journal, row: Run): Promise<RunState[]> {
  return familyOf(await readRun(journal, row), async (runId, head) => {
    for await (const { run } of historyOf(journal, runId)) if (run.head.hash === head.hash) return run;
    throw brokenChain(runId, head.seq);
  });
}

async function blobs(journal: Journal, row: Run, after: number): Promise<Piece> {
  const frames: Buffer[] = [];
  let size = 0;
  for (const digest of bundledBlobs(await storedFamily(journal, row)).slice(after)) {
    if (size >= PIECE_BYTES) return { frames, nextCursor: `blobs-${after + frames.length}` };
    const bytes = await journal.blobs.get(digest);
    frames.push(frame("blob", bytes));
    size += bytes.length;
  }
  return { frames, nextCursor: null };
}
