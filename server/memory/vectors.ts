import type { Pool } from "pg";
import { BelayError } from "@/server/base/errors";
import { unitVectors } from "@/server/models/embedder";
import type { Embedder } from "@/server/models/embedding";
import { ensureIndex, hasIndex, nearestByIndex, type Neighbour, type Space } from "./pgvector";
import type { Shelf } from "./shelf";
import { searchTextOf } from "./words";

const EMBEDDED_AT_ONCE = 32;
/** What an embedder with a window of a few hundred tokens still takes. */
const SHORT_CHARACTERS = 400;
/** With no pgvector: the newest vectors whose signs are compared, and the closest of those that are read whole. */
const MAX_SCANNED = 200_000;
const SHORTLIST = 120;
/** An index over more vectors than this takes too long to build while a run waits. */
const MAX_INDEXED_IN_PASSING = 1000;

/** Two ranges and not <>, so that the index finds them. */
const UNEMBEDDED = "memory_vectors.project_id = $1 AND (embedder < $2 OR embedder > $2)";

/** A model can be swapped behind its name, so the length of its vectors counts too. */
export function spaceOf({ projectId }: Shelf, { key }: Embedder, { length }: Float32Array): Space {
  return { projectId, embedder: `${key}:${length}`, dimensions: length };
}

/** Gives vectors to some of the memories that have none, or have another embedder's. Says to how many. */
export async function embedSome(shelf: Shelf, embedder: Embedder, space: Space, signal: AbortSignal): Promise<number> {
  const { pool } = shelf.database;
  const { rows } = await pool.query<{ number: string; text: string; reason: string | null }>(
    `WITH due AS (
       (SELECT number FROM memory_vectors WHERE project_id = $1 AND embedder < $2 ORDER BY embedder, number LIMIT $3)
       UNION ALL
       (SELECT number FROM memory_vectors WHERE project_id = $1 AND embedder > $2 ORDER BY embedder, number LIMIT $3)
       LIMIT $3)
     SELECT due.number, text, reason FROM due JOIN memory_entries USING (number) JOIN memories ON id = memory_id`,
    [space.projectId, space.embedder, EMBEDDED_AT_ONCE],
  );
  if (rows.length === 0) return 0;
  const texts = rows.map((row) => shelf.redact(searchTextOf(row)));
  const vectors = await unitVectors(embedder, texts, signal).catch((error: unknown) => {
    // Some servers refuse a long text instead of cutting it, and it would then hold up all the others for ever.
    const beginnings = texts.map((text) => Array.from(text).slice(0, SHORT_CHARACTERS).join(""));
    if (!(error instanceof BelayError) || beginnings.join() === texts.join()) throw error;
    return unitVectors(embedder, beginnings, signal);
  });
  const { rowCount: known } = await pool.query(
    "SELECT FROM memory_vectors WHERE project_id = $1 AND embedder = $2 LIMIT $3",
    [space.projectId, space.embedder, MAX_INDEXED_IN_PASSING],
  );
  if (known !== MAX_INDEXED_IN_PASSING) await ensureIndex(pool, space);
  // Under the length that these have, which keeps them apart if it is not the query's.
  await storeVectors(
    pool,
    spaceOf(shelf, embedder, vectors[0]!),
    rows.map(({ number }) => number),
    vectors,
  );
  return rows.length;
}

/** An edit gives a memory a new number, so a vector of its old text finds no row. */
export async function storeVectors(
  pool: Pool,
  space: Space,
  numbers: string[],
  vectors: Float32Array[],
): Promise<void> {
  await pool.query(
    `UPDATE memory_vectors SET embedder = $1, signs = given.signs, vector = given.vector::real[]
     FROM unnest($2::bigint[], $3::varbit[], $4::text[]) AS given (number, signs, vector)
     WHERE memory_vectors.number = given.number`,
    [space.embedder, numbers, vectors.map(signsOf), vectors.map((vector) => `{${vector.join()}}`)],
  );
}

export async function countUnembedded(pool: Pool, { projectId, embedder }: Space): Promise<number> {
  const query = `SELECT count(*)::int FROM memory_vectors WHERE ${UNEMBEDDED}`;
  return (await pool.query<{ count: number }>(query, [projectId, embedder])).rows[0]!.count;
}

export async function nearest(pool: Pool, space: Space, vector: Float32Array, limit: number): Promise<Neighbour[]> {
  if (await hasIndex(pool, space)) return nearestByIndex(pool, space, vector, limit);
  // Vectors that point the same way agree in most signs, and those are a thirty-second of the bytes.
  const { rows } = await pool.query<{ id: string; bytes: Buffer }>(
    `SELECT memory_id AS id, array_send(vector) AS bytes FROM (
       SELECT number FROM (
         SELECT number, signs FROM memory_vectors WHERE project_id = $1 AND embedder = $2 ORDER BY number DESC LIMIT ${MAX_SCANNED}
       ) AS newest ORDER BY bit_count(signs # $3::varbit) LIMIT ${SHORTLIST}
     ) AS shortlist JOIN memory_vectors USING (number) JOIN memory_entries USING (number)`,
    [space.projectId, space.embedder, signsOf(vector)],
  );
  return rows
    .map(({ id, bytes }) => ({ id, similarity: productWith(vector, bytes) }))
    .toSorted((a, b) => b.similarity - a.similarity)
    .slice(0, limit);
}

function signsOf(vector: Float32Array): string {
  return Array.from(vector, (value) => (value > 0 ? "1" : "0")).join("");
}

/** Postgres sends an array as a header, then each element after its length. */
const [HEADER_BYTES, LENGTH_BYTES, FLOAT_BYTES] = [20, 4, 4];

function productWith(vector: Float32Array, bytes: Buffer): number {
  const at = (index: number): number => HEADER_BYTES + index * (LENGTH_BYTES + FLOAT_BYTES) + LENGTH_BYTES;
  return vector.reduce((sum, value, index) => sum + value * bytes.readFloatBE(at(index)), 0);
}
