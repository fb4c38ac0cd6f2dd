import type { Shelf } from "./shelf";
import { plainWords } from "./words";

const MAX_TERMS = 24;
/** The most entries that are read for one clause, and about the most for one search. */
const CLAUSE_ENTRIES = 250;
const SEARCH_ENTRIES = 1500;
const MAX_CLAUSES = 24;
/** Common words are combined only with this many others, as each further one doubles the combinations. */
const MAX_COMBINED = 8;

export interface Term {
  word: string;
  /** The entries that have it. */
  count: number;
}

// BM25 with each word counted once, since memories are short. OFFSET 0 keeps the limit from tempting a table scan.
const SEARCH = `
  WITH found AS (
    SELECT DISTINCT ON (number) entry.* FROM unnest($1::tsquery[]) AS clause, LATERAL (
      SELECT * FROM (SELECT number, memory_id, words FROM memory_entries WHERE words @@ clause OFFSET 0) AS matching
      LIMIT ${CLAUSE_ENTRIES}) AS entry
  )
  SELECT memory_id AS id FROM found
  ORDER BY (SELECT sum(weight) FROM unnest($2::tsquery[], $3::float8[]) AS term (word, weight) WHERE words @@ word)
    / (1.3 + 0.9 * length(words) / 15) DESC, number DESC
  LIMIT $4`;

/** The ids of the memories that share the rarest words with the query, best first. */
export async function searchByWords({ database, projectId }: Shelf, query: string, limit: number): Promise<string[]> {
  const { rows } = await database.pool.query<Term>(
    `SELECT word, count FROM memory_words
     WHERE project_id = $1 AND word = ANY(tsvector_to_array(to_tsvector('english', $2)) || $1::text) AND count > 0
     ORDER BY count, word`,
    [projectId, plainWords(query)],
  );
  const total = rows.find(({ word }) => word === projectId)?.count ?? 0;
  const terms = rows.filter(({ word }) => word !== projectId).slice(0, MAX_TERMS);
  if (terms.length === 0) return [];

  const found = await database.pool.query<{ id: string }>(SEARCH, [
    clausesOf(terms, total).map((clause) => [...clause.map(({ word }) => word), projectId].map(lexeme).join(" & ")),
    terms.map(({ word }) => lexeme(word)),
    terms.map(({ count }) => Math.log(1 + (total - count + 0.5) / (count + 0.5))),
    limit,
  ]);
  return found.rows.map(({ id }) => id);
}

/**
 * Which entries to read, so that a common word costs no more than a rare one. A rare word is a clause by itself.
 * Common ones are combined until few entries should have them all, and those are the entries that score highest.
 * `terms` come rarest first.
 */
function clausesOf(terms: Term[], total: number): Term[][] {
  const expected = (clause: Term[]): number => clause.reduce((entries, { count }) => (entries * count) / total, total);
  const common = terms.filter(({ count }) => count > CLAUSE_ENTRIES).slice(0, MAX_COMBINED);
  const combine = (clause: Term[], from: number): Term[][] =>
    clause.length > 0 && expected(clause) <= CLAUSE_ENTRIES
      ? [clause]
      : common.slice(from).flatMap((term, index) => combine([...clause, term], from + index + 1));
  const combined = combine([], 0);
  const wanted = [
    ...terms.filter(({ count }) => count <= CLAUSE_ENTRIES).map((term) => [term]),
    ...(combined.length === 0 && common.length > 1 ? [common] : combined),
    ...common.slice(0, 2).map((term) => [term]),
  ];
  let entries = 0;
  return wanted.slice(0, MAX_CLAUSES).filter((clause) => {
    const hasRoom = entries < SEARCH_ENTRIES;
    entries += Math.min(expected(clause), CLAUSE_ENTRIES);
    return hasRoom;
  });
}

function lexeme(word: string): string {
  return `'${word.replace(/['\\]/g, "$&$&")}'`;
}

/** The places in `texts` of those that share words with the query, best first. For what is in no table yet. */
export async function rankTexts({ database }: Shelf, query: string, texts: string[]): Promise<number[]> {
  if (texts.length === 0) return [];
  const { rows } = await database.pool.query<{ place: number }>(
    `SELECT place::int - 1 AS place FROM (
       SELECT place, 1.0 / count(*) OVER (PARTITION BY word) AS weight
       FROM unnest($2::text[]) WITH ORDINALITY AS given (text, place), unnest(tsvector_to_array(to_tsvector('english', text))) AS word
       WHERE word = ANY(tsvector_to_array(to_tsvector('english', $1)))
     ) AS shared GROUP BY shared.place ORDER BY sum(weight) DESC, shared.place DESC`,
    [plainWords(query), texts.map(plainWords)],
  );
  return rows.map(({ place }) => place);
}
