import { tiesOf, type Row } from "./rows";
import type { Transaction } from "./shelf";
import { plainWords, searchTextOf } from "./words";

type Listed = Pick<Row, "id" | "text" | "reason" | "topic" | "files">;

/** Lets recall find these memories. Their vectors follow later, since an embedder is slow and may be down. */
export async function addEntries(tx: Transaction, projectId: string, rows: Listed[]): Promise<void> {
  const texts = rows.map((row) => plainWords([searchTextOf(row), ...tiesOf(row).map(({ path }) => path)].join(" ")));
  await tx.$executeRaw`
    WITH added AS (
      INSERT INTO memory_entries (memory_id, words)
      SELECT id, strip(to_tsvector('english', text)) || array_to_tsvector(ARRAY[${projectId}::text])
      FROM unnest(${rows.map(({ id }) => id)}::text[], ${texts}::text[]) AS given (id, text)
      RETURNING number, words
    ), awaited AS (
      INSERT INTO memory_vectors (number, project_id, embedder) SELECT number, ${projectId}::text, '' FROM added
    )
    INSERT INTO memory_words (project_id, word, count)
    SELECT ${projectId}::text, word, count(*) FROM added, unnest(tsvector_to_array(words)) AS word GROUP BY word
    ON CONFLICT (project_id, word) DO UPDATE SET count = memory_words.count + excluded.count`;
}

export async function removeEntry(tx: Transaction, { id, projectId }: Row): Promise<void> {
  await tx.$executeRaw`
    WITH removed AS (DELETE FROM memory_entries WHERE memory_id = ${id} RETURNING words)
    UPDATE memory_words SET count = count - 1
    WHERE project_id = ${projectId} AND word = ANY((SELECT tsvector_to_array(words) FROM removed)::text[])`;
}
