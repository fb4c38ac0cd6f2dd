import type { Database } from "@/server/database/connect";
import type { Review, Verdict } from "@/server/run/records";
import { matching } from "./bitmaps";
import { agentTerm, EVERY, pathTerm, term, termsOfPeriod, wordsToFind, wordTerms } from "./terms";

export interface Search {
  text?: string | undefined;
  projectId?: string | undefined;
  verdict?: Verdict | undefined;
  review?: Review["decision"] | "none" | undefined;
  agent?: string | undefined;
  path?: string | undefined;
  /** When the run finished. Both ends count. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
}

export interface Found {
  /** Of the run. */
  number: number;
  changed: number;
  notVerified: number;
}

const MAX_CANDIDATES = 10_000;

/** The receipts that meet every filter, the run that started last first. */
export async function findReceipts(
  database: Database,
  organisationId: string,
  search: Search,
  page: { below: number | undefined; most: number },
): Promise<Found[]> {
  const { fromMs = -Infinity, toMs = Infinity } = search;
  const conditions = await conditionsOf(database, search);
  const found: Found[] = [];
  let below = page.below ?? Number.MAX_SAFE_INTEGER;
  // Terms know a time only to the hour, so a round may bring receipts from just outside the period.
  for (let most = page.most; found.length < page.most; most = Math.min(most * 4, MAX_CANDIDATES)) {
    const numbers = await matching(database.pool, organisationId, conditions, { below, most });
    if (numbers.length === 0) break;
    const entries = await database.prisma.receiptEntry.findMany({
      where: { number: { in: numbers } },
      orderBy: { number: "desc" },
    });
    for (const { number, finishedAt, changed, notVerified } of entries) {
      const at = finishedAt.getTime();
      if (at >= fromMs && at <= toMs) found.push({ number: Number(number), changed, notVerified });
    }
    if (numbers.length < most) break;
    below = Math.min(...numbers);
  }
  return found.slice(0, page.most);
}

/** A receipt needs one term of each list. */
async function conditionsOf({ pool }: Database, search: Search): Promise<string[][]> {
  const { text, projectId, verdict, review, agent, path, fromMs, toMs } = search;
  const words = [...(await wordTerms(pool, wordsToFind(text ?? ""))).values()];
  const single = [
    ...words,
    projectId && term("project", projectId),
    verdict && term("verdict", verdict),
    review && term("review", review),
    agent && agentTerm(agent),
    path && pathTerm(path),
  ];
  const conditions = single.flatMap((each) => (each ? [[each]] : []));
  // Text with no word in it finds nothing, rather than everything.
  if (text && words.length === 0) conditions.push([]);
  if (fromMs !== undefined || toMs !== undefined) conditions.push(termsOfPeriod(fromMs ?? 0, toMs ?? Infinity));
  return conditions.length > 0 ? conditions : [[EVERY]];
}

const MAX_AGENTS = 200;

/** The agents and models that receipts name, in lower case. */
export async function agentsOnReceipts({ pool }: Database, organisationId: string): Promise<string[]> {
  const { rows } = await pool.query<{ term: string }>(
    `SELECT DISTINCT term FROM receipt_terms WHERE organisation_id = $1 AND term > 'agent:' AND term < 'agent;'
     ORDER BY term LIMIT ${MAX_AGENTS}`,
    [organisationId],
  );
  return rows.map((row) => row.term.slice("agent:".length));
}
