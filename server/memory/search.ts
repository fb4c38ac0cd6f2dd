import { BelayError } from "@/server/base/errors";
import { openEmbedder, unitVectors } from "@/server/models/embedder";
import { MAX_QUERY_CHARACTERS } from "@/server/run/memory";
import { searchByWords } from "./by-words";
import type { Row } from "./rows";
import type { Shelf } from "./shelf";
import { embedSome, nearest, spaceOf } from "./vectors";

export const MAX_FOUND = 50;
/** Every vector has a nearest one, however little they have in common. */
const MIN_SIMILARITY = 0.2;
/** The usual constant of reciprocal rank fusion. */
const FUSION_OFFSET = 60;

export interface Found {
  rows: Row[];
  by: "words" | "words and meaning";
  warning?: string | undefined;
}

/** The project's active memories that fit the query, best first: by words, and by meaning when an embedder is set. */
export async function search(shelf: Shelf, written: string, signal: AbortSignal): Promise<Found> {
  const query = shelf
    .redact(written)
    .slice(0, MAX_QUERY_CHARACTERS)
    .replace(/\p{Cs}/gu, "");
  const [byWords, { ids: byMeaning, warning }] = await Promise.all([
    searchByWords(shelf, query, MAX_FOUND),
    searchByMeaning(shelf, query, signal),
  ]);
  const ids = fuse([byWords, byMeaning ?? []]).slice(0, MAX_FOUND);
  const by = byMeaning ? "words and meaning" : "words";
  if (ids.length === 0) return { rows: [], by, warning };
  // By the ids alone, which leaves the planner no slower way to them.
  const found = await shelf.database.prisma.memory.findMany({ where: { id: { in: ids } } });
  const rows = found.filter(({ projectId, status }) => projectId === shelf.projectId && status === "active");
  return { rows: rows.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)), by, warning };
}

export async function searchByMeaning(
  shelf: Shelf,
  query: string,
  signal: AbortSignal,
): Promise<{ ids?: string[]; warning?: string | undefined }> {
  try {
    const embedder = await openEmbedder(shelf.settings);
    if (!embedder) return {};
    const vector = (await unitVectors(embedder, [query], signal))[0]!;
    const space = spaceOf(shelf, embedder, vector);
    const warning = await embedSome(shelf, embedder, space, signal).then(
      () => undefined,
      (error: unknown) => warningOf(error, "some memories were"),
    );
    const neighbours = await nearest(shelf.database.pool, space, vector, MAX_FOUND);
    return { ids: neighbours.filter(({ similarity }) => similarity >= MIN_SIMILARITY).map(({ id }) => id), warning };
  } catch (error) {
    return { warning: warningOf(error, "memory was") };
  }
}

function warningOf(error: unknown, what: string): string {
  if (!(error instanceof BelayError)) throw error;
  return `The embedder failed, so ${what} searched by words alone. ${error.message}`;
}

/** Ranks and not scores, since those of the two searches cannot be compared. A tie goes to the first ranking. */
function fuse(rankings: string[][]): string[] {
  const scores = new Map<string, number>();
  for (const ranking of rankings) {
    for (const [rank, id] of ranking.entries()) scores.set(id, (scores.get(id) ?? 0) + 1 / (FUSION_OFFSET + rank));
  }
  return [...scores].toSorted(([, a], [, b]) => b - a).map(([id]) => id);
}
