import { BelayError } from "@/server/base/errors";
import { openEmbedder, unitVectors } from "@/server/models/embedder";
import { ensureIndex, hasIndex } from "./pgvector";
import type { Shelf } from "./shelf";
import { countUnembedded, embedSome, spaceOf } from "./vectors";

/** Short enough for any proxy. The caller asks again while some are left. */
const ROUND_MS = 10_000;

export interface Embedded {
  embedder: string;
  embedded: number;
  left: number;
  /** Whether pgvector finds the nearest vectors. Otherwise they are scanned. */
  indexed: boolean;
}

/** Gives vectors to the memories that have none, for a few seconds. After the last one it builds their index. */
export async function embedBacklog(shelf: Shelf, signal: AbortSignal): Promise<Embedded> {
  const embedder = await openEmbedder(shelf.settings);
  if (!embedder) {
    const fix = "Set BELAY_EMBEDDER where Belay runs, to local, openai/MODEL, google/MODEL or compatible/MODEL.";
    throw new BelayError("bad_input", `No embedder is set, so memory is searched by words alone. ${fix}`);
  }
  const { pool } = shelf.database;
  const space = spaceOf(shelf, embedder, (await unitVectors(embedder, ["memory"], signal))[0]!);
  const before = await countUnembedded(pool, space);
  const deadline = Date.now() + ROUND_MS;
  while ((await embedSome(shelf, embedder, space, signal)) > 0) if (Date.now() > deadline) break;
  const left = await countUnembedded(pool, space);
  if (left === 0) await ensureIndex(pool, space);
  return { embedder: embedder.id, embedded: Math.max(0, before - left), left, indexed: await hasIndex(pool, space) };
}
