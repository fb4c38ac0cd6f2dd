import type { ClientBase } from "pg";

// `receipt_terms` has a row for each term and each 1,024 runs, with one bit a run. A search thus reads a hundred short
// rows a term at 100,000 runs, however common the terms are and however few runs have them all.

const BLOCK = 1024;

type Sql = Pick<ClientBase, "query">;

export interface Mark {
  organisationId: string;
  term: string;
  /** Of the run. */
  number: number;
}

const MASKS = `
  SELECT organisation_id, term, (number / ${BLOCK})::int AS block, bit_or(B'1'::bit(${BLOCK}) >> (number % ${BLOCK})::int) AS mask
  FROM unnest($1::text[], $2::text[], $3::bigint[]) AS mark (organisation_id, term, number) GROUP BY 1, 2, 3`;

const SET = `
  INSERT INTO receipt_terms ${MASKS}
  ON CONFLICT (organisation_id, term, block) DO UPDATE SET runs = receipt_terms.runs | excluded.runs`;

const CLEAR = `
  MERGE INTO receipt_terms AS kept USING (${MASKS}) AS gone
  ON kept.organisation_id = gone.organisation_id AND kept.term = gone.term AND kept.block = gone.block
  WHEN MATCHED AND bit_count(kept.runs & ~gone.mask) = 0 THEN DELETE
  WHEN MATCHED THEN UPDATE SET runs = kept.runs & ~gone.mask`;

export async function moveMarks(sql: Sql, { set, clear }: { set: Mark[]; clear: Mark[] }): Promise<void> {
  const columnsOf = (marks: Mark[]): unknown[] =>
    (["organisationId", "term", "number"] as const).map((key) => marks.map((mark) => mark[key]));
  if (clear.length > 0) await sql.query(CLEAR, columnsOf(clear));
  if (set.length > 0) await sql.query(SET, columnsOf(set));
}

// OFFSET 0 keeps each term a look-up in the index, whatever the planner believes of the table.
const MATCH = `
  SELECT block, varbit_send(bit_and(runs)) AS bytes FROM (
    SELECT block, bit_or(runs) AS runs
    FROM unnest($2::int[], $3::text[]) AS asked (condition, term),
      LATERAL (SELECT block, runs FROM receipt_terms
               WHERE organisation_id = $1 AND term = asked.term AND block <= $4::bigint / ${BLOCK} OFFSET 0) AS found
    GROUP BY block, condition
  ) AS met
  GROUP BY block HAVING count(*) = $5 AND bit_count(bit_and(runs)) > 0
  ORDER BY block DESC LIMIT $6`;

/** `varbit_send` puts the length before the bits. */
const LENGTH_BYTES = 4;

/** The `most` highest run numbers under `below` that have a term of every condition. */
export async function matching(
  sql: Sql,
  organisationId: string,
  conditions: string[][],
  { below, most }: { below: number; most: number },
): Promise<number[]> {
  const owners = conditions.flatMap((terms, index) => terms.map(() => index));
  const { rows } = await sql.query<{ block: number; bytes: Buffer }>({
    name: "match-receipts",
    text: MATCH,
    // Each block gives a run at least, but for the first, whose runs may all be at or above `below`.
    values: [organisationId, owners, conditions.flat(), below, conditions.length, most + 1],
  });
  const numbers: number[] = [];
  for (const { block, bytes } of rows) {
    for (let bit = BLOCK - 1; bit >= 0 && numbers.length < most; bit -= 1) {
      const isSet = (bytes[LENGTH_BYTES + (bit >> 3)] ?? 0) & (0x80 >> (bit & 7));
      if (isSet && block * BLOCK + bit < below) numbers.push(block * BLOCK + bit);
    }
  }
  return numbers;
}
