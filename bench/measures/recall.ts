import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { defaultProjectOf, operator } from "@/server/auth/caller";
import { packageRoot } from "@/server/machine/package-root";
import { embedBacklog } from "@/server/memory/backlog";
import { addEntries } from "@/server/memory/entries";
import { columnsOf, insertRows } from "@/server/memory/rows";
import { search, searchByMeaning } from "@/server/memory/search";
import type { Shelf } from "@/server/memory/shelf";
import { startPgvector } from "@/server/memory/testing/pgvector";
import { spaceOf, storeVectors } from "@/server/memory/vectors";
import { unitVectors } from "@/server/models/embedder";
import { installLocalEmbedder, localEmbedder } from "@/server/models/local-embedder";
import { median, ms, percentile, timed, type Figure } from "../figures";
import { openRig, type Rig } from "../rig";

const MEMORIES = Number(process.env.BENCH_MEMORIES ?? 100_000);
const QUERIES = 120;
const WARM_UP = 10;
const BATCH = 2000;
const VOCABULARY = 30_000;
/** As many as an agent's `recall` gives. */
const GIVEN = 8;
const STYLES = ["name", "words", "meaning"] as const;
const NEVER = new AbortController().signal;

type Labelled = { text: string } & Partial<Record<(typeof STYLES)[number], string>>;

const labelled = (): Labelled[] => parse(readFileSync(join(packageRoot(), "bench", "recall-set.yaml"), "utf8"));

/** The model-labelled set, searched by words, by the real local model, and by both. */
export async function recallQuality(rig: Rig): Promise<Figure[]> {
  const shelf = await shelfOf(rig);
  const set = labelled();
  const ids = await store(
    shelf,
    set.map(({ text }) => text),
  );
  const questions = STYLES.flatMap((style) =>
    set.flatMap((memory, index) => (memory[style] ? [{ style, query: memory[style], answer: ids[index]! }] : [])),
  );
  const ranksBy = async (find: (query: string) => Promise<string[]>): Promise<number[]> => {
    const ranks: number[] = [];
    for (const { query, answer } of questions) ranks.push((await find(query)).indexOf(answer) + 1 || Infinity);
    return ranks;
  };
  const searched = async (query: string): Promise<string[]> =>
    (await search(shelf, query, NEVER)).rows.map(({ id }) => id);
  const words = await ranksBy(searched);
  await useLocalEmbedder(rig);
  while ((await embedBacklog(shelf, NEVER)).left > 0);
  const hybrid = await ranksBy(searched);
  const vectors = await ranksBy(async (query) => (await searchByMeaning(shelf, query, NEVER)).ids ?? []);

  return [undefined, ...STYLES].map((style) => {
    const within = (ranks: number[], most: number): number =>
      ranks.filter((rank, index) => rank <= most && (!style || questions[index]!.style === style)).length;
    const score = (ranks: number[]): string => `${within(ranks, 1)} first, ${within(ranks, GIVEN)} in the top ${GIVEN}`;
    const gain = within(hybrid, GIVEN) - within(words, GIVEN);
    return {
      measure: `Recall quality, ${within(words, Infinity)} model-labelled questions${style ? ` by ${style}` : ""}`,
      belay: `hybrid ${score(hybrid)}`,
      beside: `full-text ${score(words)}; vectors ${score(vectors)}`,
      result: `${gain} more in the top ${GIVEN}`,
      target: "no fewer than full-text",
      met: gain >= 0,
    };
  });
}

export async function recallSpeed(rig: Rig): Promise<Figure[]> {
  const { shelf, ids } = await fill(rig);
  const byWords = await timeRecall(rig, ids, "full-text");
  await giveVectors(rig, shelf);
  return [byWords, await timeRecall(rig, ids, "hybrid, no pgvector")];
}

/** On a Postgres from conda-forge, in place of the rig's own. */
export async function recallSpeedIndexed(): Promise<Figure[]> {
  const postgres = await startPgvector();
  const rig = await openRig({ DATABASE_URL: postgres.url });
  try {
    const { shelf, ids } = await fill(rig);
    await giveVectors(rig, shelf);
    if (!(await embedBacklog(shelf, NEVER)).indexed) throw new Error("pgvector built no index.");
    return [await timeRecall(rig, ids, "hybrid, pgvector")];
  } finally {
    await rig.close().finally(postgres.stop);
  }
}

/** The tool's time in a real run, with the query's embedding. Its floor reads as many rows by their ids. */
async function timeRecall(rig: Rig, ids: string[], how: string): Promise<Figure> {
  const { pool } = rig.journal.database;
  await pool.query("VACUUM ANALYZE");
  const random = seeded(2);
  const turns = Array.from({ length: WARM_UP + QUERIES }, (_, index) => ({
    calls: [{ tool: "recall", args: { query: sentence(random, 2 + (index % 9)) } }],
  }));
  const runId = await rig.start(turns);
  await rig.drive(runId);
  const { rows } = await pool.query<{ body: string }>(
    "SELECT body FROM events WHERE run_id = $1 AND type = 'call.finished' ORDER BY seq",
    [runId],
  );
  const calls = rows
    .map(({ body }) => JSON.parse(body) as { tool: string; output: string; notes?: string[]; durationMs: number })
    .filter(({ tool }) => tool === "recall")
    .slice(WARM_UP);
  const fault = calls.flatMap(({ notes }) => notes ?? [])[0];
  const answered = calls.filter(({ output }) => output.includes("[mem_")).length;
  if (fault || answered < 0.9 * QUERIES) throw new Error(fault ?? `Only ${answered} recalls found anything.`);

  const floors: number[] = [];
  while (floors.length < QUERIES) {
    const some = Array.from({ length: GIVEN }, () => ids[Math.floor(random() * ids.length)]);
    floors.push(await timed(() => pool.query("SELECT * FROM memories WHERE id = ANY($1)", [some])));
  }
  const durations = calls.map(({ durationMs }) => durationMs);
  const p95 = percentile(durations, 0.95);
  return {
    measure: `\`recall\` over ${MEMORIES.toLocaleString("en")} memories, ${how}`,
    belay: `p95 ${ms(p95)}, median ${ms(median(durations))}`,
    beside: `${GIVEN} rows by id, p95 ${ms(percentile(floors, 0.95))}`,
    result: ms(p95),
    target: "p95 ≤ 100 ms",
    met: p95 <= 100,
  };
}

async function fill(rig: Rig): Promise<{ shelf: Shelf; ids: string[] }> {
  const [shelf, random] = [await shelfOf(rig), seeded(1)];
  const ids: string[] = [];
  while (ids.length < MEMORIES) {
    const length = Math.min(BATCH, MEMORIES - ids.length);
    ids.push(
      ...(await store(
        shelf,
        Array.from({ length }, () => sentence(random, 8 + random() * 16)),
      )),
    );
  }
  return { shelf, ids };
}

/** Embedding them all would take long, so each gets the real vector of a labelled memory, with noise. */
async function giveVectors(rig: Rig, shelf: Shelf): Promise<void> {
  await useLocalEmbedder(rig);
  const [embedder, random, { pool }] = [localEmbedder(rig.settings), seeded(3), shelf.database];
  const centres = await unitVectors(
    embedder,
    labelled().map(({ text }) => text),
    NEVER,
  );
  const { rows } = await pool.query<{ number: string }>("SELECT number FROM memory_vectors");
  for (let from = 0; from < rows.length; from += BATCH) {
    const numbers = rows.slice(from, from + BATCH).map(({ number }) => number);
    const noisy = numbers.map((_, index) => centres[index % centres.length]!.map((at) => at + (random() - 0.5) / 6));
    const vectors = await unitVectors({ ...embedder, embed: async () => noisy }, numbers, NEVER);
    await storeVectors(pool, spaceOf(shelf, embedder, vectors[0]!), numbers, vectors);
  }
}

async function useLocalEmbedder({ settings }: Rig): Promise<void> {
  await installLocalEmbedder(settings);
  Object.assign(settings.env, { BELAY_EMBEDDER: "local" });
}

async function shelfOf({ settings, journal: { database } }: Rig): Promise<Shelf> {
  return { settings, database, projectId: await defaultProjectOf(database, operator()), redact: (text) => text };
}

function store({ database, projectId }: Shelf, texts: string[]): Promise<string[]> {
  const source = {
    projectId,
    scope: "project",
    status: "active",
    runId: null,
    seq: null,
    notedAt: new Date(),
  } as const;
  const rows = texts.map((text) => ({ ...columnsOf({ kind: "fact", text }), ...source }));
  return database.prisma.$transaction(async (tx) => {
    const ids = await insertRows(tx, rows);
    await addEntries(
      tx,
      projectId,
      rows.map((row, index) => ({ ...row, id: ids[index]! })),
    );
    return ids;
  });
}

let english: string[] | undefined;

/** Words follow Zipf's law: the commonest is in over half of all memories. Past the set's own words they are made up. */
function sentence(random: () => number, length: number): string {
  const known = (english ??= [
    ...new Set(labelled().flatMap(({ text }) => text.toLowerCase().match(/[a-z]{5,}/g) ?? [])),
  ]);
  return Array.from({ length }, () => Math.floor(VOCABULARY ** random()) - 1)
    .map((rank) => known[rank] ?? `w${rank.toString(36)}x`)
    .join(" ");
}

function seeded(seed: number): () => number {
  let state = seed * 7919;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
