import pg, { type Pool } from "pg";
import { sha256 } from "@/server/base/digest";
import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { log } from "@/server/machine/log";

/** The vectors that can be compared with each other: one project's, from one embedder. */
export interface Space {
  projectId: string;
  embedder: string;
  dimensions: number;
}

/** pgvector indexes no longer vectors at full precision. */
const MAX_FULL_DIMENSIONS = 2000;
const SEARCH_BREADTH = 200;
/** A graph that outgrows it is built on disk, far more slowly. One process builds it, as containers have little shared memory. */
const BUILD_MEMORY = "256MB";

const prefixOf = ({ projectId }: Space): string => `memory_near_${sha256(projectId).slice(0, 16)}_`;
const indexOf = (space: Space): string => prefixOf(space) + sha256(space.embedder).slice(0, 16);
const kindOf = ({ dimensions }: Space): string => (dimensions > MAX_FULL_DIMENSIONS ? "halfvec" : "vector");
const typeOf = (space: Space): string => `${kindOf(space)}(${space.dimensions})`;
const rowsOf = ({ projectId, embedder }: Space): string =>
  `project_id = ${pg.escapeLiteral(projectId)} AND embedder = ${pg.escapeLiteral(embedder)}`;

export async function hasIndex(pool: Pool, space: Space): Promise<boolean> {
  return (await pool.query("SELECT FROM pg_index WHERE indexrelid = to_regclass($1)", [indexOf(space)])).rowCount === 1;
}

/**
 * Gives the space an index of its own where the server has pgvector, so that no search has to skip another project's
 * vectors. It is an index on a cast, which leaves the table and so every backup free of the extension's types.
 */
export async function ensureIndex(pool: Pool, space: Space): Promise<void> {
  const available = await pool.query("SELECT FROM pg_available_extensions WHERE name = 'vector'");
  if (available.rowCount === 0 || (await hasIndex(pool, space))) return;
  const { rows: outdated } = await pool.query<{ name: string }>(
    "SELECT indexname AS name FROM pg_indexes WHERE tablename = 'memory_vectors' AND starts_with(indexname, $1)",
    [prefixOf(space)],
  );
  try {
    await pool.query(`
      SELECT set_config('maintenance_work_mem', '${BUILD_MEMORY}', true), set_config('max_parallel_maintenance_workers', '0', true);
      CREATE EXTENSION IF NOT EXISTS vector;
      CREATE INDEX IF NOT EXISTS ${indexOf(space)} ON memory_vectors
        USING hnsw ((vector::${typeOf(space)}) ${kindOf(space)}_ip_ops) WHERE ${rowsOf(space)}`);
    for (const { name } of outdated)
      if (name !== indexOf(space)) await pool.query(`DROP INDEX IF EXISTS ${pg.escapeIdentifier(name)}`);
  } catch (error) {
    if (isOutage(error)) throw error;
    log.warn(
      `Recall goes on without pgvector (${messageOf(error)}). A superuser may have to run CREATE EXTENSION vector.`,
    );
  }
}

export interface Neighbour {
  id: string;
  similarity: number;
}

export async function nearestByIndex(
  pool: Pool,
  space: Space,
  vector: Float32Array,
  limit: number,
): Promise<Neighbour[]> {
  const distance = `vector::${typeOf(space)} <#> '[${vector.join()}]'::${typeOf(space)}`;
  // Two statements in one message are one transaction, which the setting ends with.
  const results = (await pool.query(`
    SELECT set_config('hnsw.ef_search', '${SEARCH_BREADTH}', true);
    SELECT memory_id AS id, -distance AS similarity
    FROM (SELECT number, ${distance} AS distance FROM memory_vectors WHERE ${rowsOf(space)} ORDER BY 2 LIMIT ${limit}) AS near
    JOIN memory_entries USING (number) ORDER BY distance`)) as unknown as pg.QueryResult<Neighbour>[];
  return results[1]!.rows;
}
