import { GENERAL_KIND } from "@/server/contract/work-kind";
import type { Database } from "@/server/database/connect";
import type { DialChange, DialDecision } from "@/server/database/generated/client";
import { dialIn } from "@/server/journal/dials";
import {
  DEFAULT_TERMS,
  dialTermsSchema,
  MAX_DIALS,
  type AuditDecision,
  type DialCause,
  type DialLevel,
  type DialTerms,
} from "@/server/run/dial";
import { nameableTools, type NameableTool } from "./grants";
import { exceeds, recommend, WINDOW, type Recommendation } from "./recommend";

export interface DialView {
  kind: string;
  /** 0 until it is first set. */
  version: number;
  level: DialLevel;
  terms: DialTerms;
  setBy: string | null;
  /** Under this version: the runs that met its terms, and those of them that it accepted. */
  eligible: number;
  accepted: number;
  openAudits: number;
  /** For each tool of `terms`. One that has `changed` asks again, until a lead names it anew. */
  tools: { name: string; today: number; changed: boolean }[];
  recommendation: Recommendation;
  exceedsEvidence: boolean;
}

export interface ChangeView extends Pick<DialView, "kind" | "version" | "level" | "terms"> {
  cause: DialCause;
  by: string;
  reason: string | null;
  runId: string | null;
  at: string;
}

export interface DecisionView {
  runId: string;
  kind: string;
  /** `not_asked`: the run was not verified while the dial was raised, or a person came first. */
  state: "not_asked" | "pending" | "ineligible" | "beyond_share" | "accepted";
  version: number | null;
  /** Why it was left to a person. */
  reasons: string[];
  audit: "open" | AuditDecision | null;
}

// Each kind costs one index probe, however much evidence it has.
const KINDS = `
  WITH RECURSIVE judged AS (
    SELECT min(kind) AS kind FROM dial_evidence WHERE project_id = $1
    UNION ALL
    SELECT (SELECT min(kind) FROM dial_evidence WHERE project_id = $1 AND kind > judged.kind) FROM judged WHERE kind IS NOT NULL
  )
  (SELECT kind FROM judged WHERE kind IS NOT NULL LIMIT ${MAX_DIALS})
  UNION SELECT kind FROM dials WHERE project_id = $1 UNION SELECT '${GENERAL_KIND}' ORDER BY kind`;

const FIGURES = `
  SELECT wanted AS kind,
    ARRAY(SELECT outcome = 'accepted' FROM dial_evidence WHERE project_id = $1 AND kind = wanted
          ORDER BY number DESC LIMIT ${WINDOW}) AS outcomes,
    (SELECT count(*)::int FROM dial_decisions AS drawn JOIN inbox_items ON inbox_items.id = drawn.run_id
     WHERE drawn.project_id = $1 AND drawn.kind = wanted AND audit = 'open') AS "openAudits",
    (SELECT coalesce(json_agg(used), '[]') FROM (
       SELECT tool, count(*) AS calls FROM dial_calls
       WHERE project_id = $1 AND kind = wanted AND day = (now() AT TIME ZONE 'UTC')::date GROUP BY tool) AS used) AS today
  FROM unnest($2::text[]) AS wanted`;

interface Figures {
  kind: string;
  outcomes: boolean[];
  openAudits: number;
  today: { tool: string; calls: number }[];
}

/** Those that have a dial or some evidence. */
export async function kindsOfWork({ pool }: Database, projectId: string): Promise<string[]> {
  return (await pool.query<{ kind: string }>(KINDS, [projectId])).rows.map(({ kind }) => kind);
}

export async function dialViews(database: Database, projectId: string, kinds: string[]): Promise<DialView[]> {
  const [rows, figures] = await Promise.all([
    database.prisma.dial.findMany({ where: { projectId, kind: { in: kinds } } }),
    database.pool.query<Figures>(FIGURES, [projectId, kinds]),
  ]);
  const dials = rows.map(dialIn);
  const hasTools = dials.some(({ terms }) => terms.tools.length > 0);
  const nameable: NameableTool[] = hasTools ? await nameableTools(database, projectId) : [];
  return figures.rows.map(({ kind, outcomes, openAudits, today }) => {
    const dial = dials.find((each) => each.kind === kind);
    const {
      version = 0,
      level = "review",
      terms = DEFAULT_TERMS,
      setBy = null,
      eligible = 0,
      accepted = 0,
    } = dial ?? {};
    const recommendation = recommend(outcomes);
    return {
      kind,
      version,
      level,
      terms,
      setBy,
      eligible,
      accepted,
      openAudits,
      tools: terms.tools.map(({ name, definition }) => ({
        name,
        today: today.find(({ tool }) => tool === name)?.calls ?? 0,
        changed: !nameable.some((tool) => tool.definition === definition),
      })),
      recommendation,
      exceedsEvidence: exceeds({ level, share: terms.share }, recommendation.earned),
    };
  });
}

export function changeView(row: DialChange): ChangeView {
  const { kind, version, reason, runId } = row;
  return {
    kind,
    version,
    level: row.level as DialLevel,
    terms: dialTermsSchema.parse(JSON.parse(row.terms)),
    cause: row.cause as DialCause,
    by: row.changedBy,
    reason,
    runId,
    at: row.changedAt.toISOString(),
  };
}

export function decisionView({ runId, kind, state, version, reasons, audit }: DialDecision): DecisionView {
  return {
    runId,
    kind,
    state: state as DecisionView["state"],
    version,
    reasons: JSON.parse(reasons) as string[],
    audit: audit as DecisionView["audit"],
  };
}
