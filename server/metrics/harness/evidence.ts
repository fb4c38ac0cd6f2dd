import type { Contract } from "@/server/contract/contract";
import { parseContract } from "@/server/contract/parse";
import type { ToolDeclaration } from "@/server/contract/tools";
import type { Project } from "@/server/database/generated/client";
import { registeredDeclarations } from "@/server/gateway/outside/registered";
import { findContract } from "@/server/journal/contracts";
import { IS_SAVED_CONTRACT } from "@/server/journal/create";
import type { Journal } from "@/server/journal/journal";
import { currentPolicy } from "@/server/journal/policies";
import { currentDocuments } from "@/server/knowledge/documents";
import type { PolicyLayer } from "@/server/run/rights";
import type { Dimension, Measures } from "../measures";
import { mergedCounts, type HarnessUsage } from "../usage";

const RECENT_RUNS = 50;
const MAX_CONTRACTS = 10;

const COUNTS = `
  SELECT (SELECT count(DISTINCT name)::int FROM skill_versions WHERE project_id = $1) AS skills,
    coalesce((SELECT version FROM harness_switches WHERE project_id = $1 ORDER BY number DESC LIMIT 1), 0) AS "harnessVersion",
    (SELECT count(*)::int FROM secrets WHERE project_id = $1) AS secrets,
    (SELECT count(*)::int FROM webhook_endpoints
     WHERE organisation_id = $2 AND coalesce(project_id, $1) = $1 AND disabled_because IS NULL) AS endpoints,
    (SELECT count(*)::int FROM memories WHERE project_id = $1 AND scope = 'project' AND status = 'active') AS memories,
    ARRAY(SELECT kind FROM dials WHERE project_id = $1 AND level <> 'review' ORDER BY kind) AS "raisedDials"`;
const LATEST_SAVED = `
  SELECT name FROM contract_versions WHERE project_id = $1 AND ${IS_SAVED_CONTRACT}
  GROUP BY name ORDER BY max(created_at) DESC LIMIT ${MAX_CONTRACTS}`;
const NEWEST_VERSIONS = `
  SELECT newest.* FROM unnest($2::text[]) WITH ORDINALITY AS wanted (name, place), LATERAL (
    SELECT name, version, text FROM contract_versions
    WHERE project_id = $1 AND name = wanted.name ORDER BY version DESC LIMIT 1
  ) AS newest ORDER BY place`;

export type RecentRun = Measures & Record<Dimension, string> & { used: HarnessUsage; wasTraced: boolean };

export interface NamedContract {
  name: string;
  version: number;
  terms: Contract;
}

/** What is configured today, and what the latest runs used. */
export interface Evidence {
  project: Project;
  /** The newest version of the one contract, or of those that the project's latest runs used most. */
  contracts: NamedContract[];
  policies: PolicyLayer[];
  registered: ToolDeclaration[];
  documents: number;
  skills: number;
  harnessVersion: number;
  secrets: number;
  /** Webhooks and notices that are on, and hear of this project. */
  endpoints: number;
  memories: number;
  /** The kinds of work whose autonomy dial is above `review`. */
  raisedDials: string[];
  runs: RecentRun[];
  /** In any run, however old: a gate that is seldom met is still in use. */
  wasEverGated: boolean;
}

export async function readEvidence(journal: Journal, projectId: string, contract?: string): Promise<Evidence> {
  const { database } = journal;
  const { prisma, pool } = database;
  const where = { project: projectId, contract };
  const project = await prisma.project.findUniqueOrThrow({ where: { id: projectId } });
  const [rows, gated, counts, documents, registered, ...policies] = await Promise.all([
    prisma.runFacts.findMany({ where, orderBy: [{ day: "desc" }, { number: "desc" }], take: RECENT_RUNS }),
    prisma.runFacts.findFirst({ where: { ...where, wasGated: true }, select: { runId: true } }),
    pool.query<Pick<Evidence, "skills" | "harnessVersion" | "secrets" | "endpoints" | "memories" | "raisedDials">>(
      COUNTS,
      [projectId, project.organisationId],
    ),
    currentDocuments(database, projectId),
    registeredDeclarations(database, projectId),
    currentPolicy(journal, { level: "organisation", id: project.organisationId }),
    currentPolicy(journal, { level: "project", id: projectId }),
  ]);
  const traced = await prisma.traceCursor.findMany({
    where: { runId: { in: rows.map(({ runId }) => runId) }, seq: { gt: 0 } },
    select: { runId: true },
  });
  const runs = rows.map(({ usage, ...facts }) => ({
    ...facts,
    used: JSON.parse(usage) as HarnessUsage,
    wasTraced: traced.some(({ runId }) => runId === facts.runId),
  }));
  const saved =
    contract === undefined
      ? await usualContracts(journal, projectId, runs)
      : [await findContract(journal, projectId, contract, undefined)];
  return {
    project,
    contracts: saved.flatMap(({ name, version, text }) => {
      const parsed = parseContract(text);
      return parsed.ok ? [{ name, version, terms: parsed.contract }] : [];
    }),
    policies,
    registered,
    documents: documents.length,
    ...counts.rows[0]!,
    runs,
    wasEverGated: gated !== null,
  };
}

/** Before the first run, the ones that were saved last. */
async function usualContracts(
  { database: { pool } }: Journal,
  projectId: string,
  runs: RecentRun[],
): Promise<{ name: string; version: number; text: string }[]> {
  const names =
    runs.length > 0
      ? mergedCounts(runs.map(({ contract }) => [contract, 1])).map(([name]) => name)
      : (await pool.query<{ name: string }>(LATEST_SAVED, [projectId])).rows.map(({ name }) => name);
  return (await pool.query(NEWEST_VERSIONS, [projectId, names.slice(0, MAX_CONTRACTS)])).rows;
}
