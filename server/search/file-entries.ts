import type { ClientBase } from "pg";
import { moveMarks, type Mark } from "./bitmaps";
import type { Entry } from "./entry";
import { agentTerm, EVERY, term, termsOfPath, termsOfTime, wordsToFile, wordTerms } from "./terms";

interface Filed {
  number: number;
  organisationId: string;
  terms: string[];
}

const STORE = `
  INSERT INTO receipt_entries
  SELECT * FROM json_to_recordset($1) AS entry (
    number bigint, "organisationId" text, "finishedAt" timestamptz, changed int, "notVerified" int, terms text[])`;

/** Makes the search know these entries, by run number, in place of what it knew. Only one transaction may at a time. */
export async function fileEntries(client: ClientBase, entries: Map<number, Entry | null>): Promise<void> {
  const kept = [...entries].flatMap(([number, entry]) =>
    entry ? [{ number, entry, words: wordsToFile(entry.text) }] : [],
  );
  const stems = await wordTerms(client, [...new Set(kept.flatMap(({ words }) => words))]);
  const now = kept.map(({ number, entry, words }) => {
    const { organisationId, finishedAt, changed, notVerified } = entry;
    const terms = [...new Set([...filterTermsOf(entry), ...words.flatMap((word) => stems.get(word) ?? [])])];
    return { number, organisationId, finishedAt, changed, notVerified, terms };
  });
  const { rows: before } = await client.query<Filed>(
    `DELETE FROM receipt_entries WHERE number = ANY($1)
     RETURNING number::float8, organisation_id AS "organisationId", terms`,
    [[...entries.keys()]],
  );
  await client.query(STORE, [JSON.stringify(now)]);
  await moveMarks(client, { set: marksOnlyIn(now, before), clear: marksOnlyIn(before, now) });
}

function filterTermsOf({ projectId, verdict, review, agents, paths, finishedAt }: Entry): string[] {
  return [
    EVERY,
    term("project", projectId),
    term("verdict", verdict),
    term("review", review ?? "none"),
    ...agents.map(agentTerm),
    ...paths.flatMap(termsOfPath),
    ...termsOfTime(Date.parse(finishedAt)),
  ];
}

function marksOnlyIn(these: Filed[], others: Filed[]): Mark[] {
  const theirs = new Map(others.map(({ number, terms }) => [number, new Set(terms)]));
  return these.flatMap(({ number, organisationId, terms }) =>
    terms.filter((each) => !theirs.get(number)?.has(each)).map((each) => ({ organisationId, term: each, number })),
  );
}
