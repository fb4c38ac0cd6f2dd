import type { ClientBase } from "pg";
import { operator } from "@/server/auth/caller";
import { createProject } from "@/server/auth/projects";
import { reviewRun } from "@/server/engine/review";
import { answerApprovals } from "@/server/journal/approvals";
import { readRun } from "@/server/journal/read";
import { takeAllIn } from "@/server/metrics/intake";
import { columnOf, MEASURES } from "@/server/metrics/measures";
import { rollUp } from "@/server/metrics/roll-up";
import { entryOf, type Entry } from "@/server/search/entry";
import { fileEntries } from "@/server/search/file-entries";
import { idleTurns, type Rig, type Turn } from "./rig";

export const DAYS = 365;
export const PROJECTS = 10;
export const CONTRACTS_PER_PROJECT = 6;
const EVENTS_PER_RUN = 100;
const FILED_AT_ONCE = 2000;

const turn = (tool: string, args: Record<string, unknown>): Turn => ({ calls: [{ tool, args }] });
const WORK = turn("write_file", { path: "src/total.ts", content: "export const total = 1;\n" });
const STUMBLE = turn("read_file", { path: "missing.txt" });
const GATED = turn("run_command", { command: "echo publish" });

/** Each is really run once, and then stands for this share of the history. */
const KINDS = [
  { share: 0.5, turns: [WORK], review: "accepted" },
  { share: 0.2, turns: [STUMBLE, GATED, WORK], answers: true, review: "accepted" },
  { share: 0.1, turns: [STUMBLE, STUMBLE, WORK], review: "rejected" },
  { share: 0.1, turns: [WORK] },
  { share: 0.095, turns: [STUMBLE] },
  { share: 0.005, turns: [GATED] },
] as const;

// The first projects, contracts and models get more runs than the last. One run in ten has a contract of its own.
const PLAN = `
  CREATE TEMPORARY TABLE plan AS
  SELECT 'run_copy' || lpad(n::text, 8, '0') AS id, n + 100 AS number, ($2::text[])[width_bucket(kind, $3::float8[])] AS original,
    now() - (1 - n / $1::float8) * interval '${DAYS} days' AS at, project,
    CASE WHEN once < 0.1 THEN 'Task ' || n ELSE 'contract-' || contract END AS contract,
    (ARRAY['built-in', 'claude-code', 'codex'])[agent] AS agent, 'compatible/model-' || model AS model,
    (ARRAY['built-in-' || n * 6 / $1::int, 'claude-code', 'codex'])[agent] AS harness
  FROM (
    SELECT n, random() AS kind, random() AS once, ($4::text[])[1 + floor(random() ^ 2 * ${PROJECTS})::int] AS project,
      floor(random() ^ 2 * ${CONTRACTS_PER_PROJECT})::int AS contract, 1 + floor(random() ^ 3 * 3)::int AS agent,
      floor(random() ^ 2 * 5)::int AS model
    FROM generate_series(1, $1::int) AS n
  ) AS drawn`;

const COPIES = `
  INSERT INTO contract_versions (id, project_id, name, version, digest, text, created_at)
  SELECT 'con_' || md5(project || contract), project, contract, 1, '', (SELECT text FROM contract_versions LIMIT 1), min(at)
  FROM plan GROUP BY project, contract;

  INSERT INTO runs (id, number, organisation_id, project_id, contract_version_id, created_at, head_seq, status, verdict,
    review, attempts, unsupported_claims, usd, summary)
  SELECT plan.id, plan.number, organisation_id, project, 'con_' || md5(project || contract), at, head_seq, status, verdict,
    review, attempts, unsupported_claims, usd, summary
  FROM plan JOIN runs ON runs.id = original ORDER BY plan.number;

  INSERT INTO approvals (id, run_id, status, request, answer, requested_at, expires_at, answered_at)
  SELECT 'apr_copy' || plan.number, plan.id, status, replace(request, approvals.id, 'apr_copy' || plan.number), answer, at,
    expires_at, at + (answered_at - requested_at)
  FROM plan JOIN approvals ON run_id = original ORDER BY plan.number;

  INSERT INTO run_tallies
  SELECT organisation_id, -1, name, sum(value) FROM runs, tallies_of(runs)
  WHERE status = 'finished' AND id IN (SELECT id FROM plan) GROUP BY organisation_id, name;

  WITH copied AS (
    INSERT INTO run_facts (run_id, number, organisation_id, day, project, contract, agent, model, harness, was_gated, usage,
      ${MEASURES.map(columnOf).join(", ")})
    SELECT id, plan.number, organisation_id, (at AT TIME ZONE 'UTC')::date, plan.project, plan.contract, plan.agent,
      plan.model, plan.harness, was_gated, usage, ${MEASURES.map(columnOf).join(", ")}
    FROM plan JOIN run_facts ON run_id = original ORDER BY plan.number RETURNING *
  ) ${rollUp("copied", "+")}`;

// With no write-ahead log the copy takes half the time, and reads cost the same.
const EVENTS = `
  ALTER TABLE events SET UNLOGGED;
  CREATE TEMPORARY TABLE originals AS
  SELECT run_id, array_agg(events ORDER BY seq) AS journal FROM events GROUP BY run_id;
  INSERT INTO events (run_id, seq, type, body, hash)
  SELECT id, seq, type, body, hash
  FROM (SELECT id, journal FROM plan JOIN originals ON run_id = original ORDER BY id OFFSET 0) AS copies, unnest(journal)`;

/** Fills the rig with a year of runs, as copies of a few real ones. The copies' hash chains do not hold. */
export async function seedHistory(rig: Rig, runs: number): Promise<{ events: number }> {
  const { journal } = rig;
  const originals: string[] = [];
  for (const kind of KINDS) originals.push(await runOnce(rig, kind));
  await takeAllIn(journal, new AbortController().signal);
  const projects: string[] = [];
  while (projects.length < PROJECTS) {
    projects.push(await createProject(journal.database, operator(), `project-${projects.length}`));
  }
  const bounds = KINDS.map((_, index) => KINDS.slice(0, index).reduce((sum, { share }) => sum + share, 0));

  const client = await journal.database.pool.connect();
  try {
    await client.query("SET work_mem = '256MB'; SET synchronous_commit = off; SELECT setseed(0.5)");
    await client.query(PLAN, [runs, originals, bounds, projects]);
    await client.query("ANALYZE");
    await client.query(COPIES);
    const copied = (await client.query(EVENTS)) as unknown as { rowCount: number }[];
    await fileReceipts(rig, client, originals);
    await client.query("VACUUM ANALYZE");
    await client.query("CHECKPOINT");
    return { events: copied.at(-1)?.rowCount ?? 0 };
  } finally {
    client.release(true);
  }
}

async function runOnce(rig: Rig, kind: (typeof KINDS)[number]): Promise<string> {
  const { settings, journal } = rig;
  const by = operator().actor;
  // Such a turn is four events, and a run has over a dozen beside its turns.
  const turns = [...idleTurns((EVENTS_PER_RUN - 12) / 4), ...kind.turns];
  const runId = await rig.start(turns, {
    scope: ["src/**"],
    acceptance: [{ file: "src/total.ts" }],
    approval_required: [{ command: "echo publish" }],
    budget: { attempts: 1 },
  });
  await rig.drive(runId);
  if ("answers" in kind) {
    const { id } = await journal.database.prisma.approval.findFirstOrThrow({ where: { runId } });
    await answerApprovals(journal, runId, [{ id, answer: { decision: "approve", by } }]);
    await rig.drive(runId);
  }
  if ("review" in kind) await reviewRun(settings, journal, runId, { decision: kind.review, by, activeMs: 90_000 });
  return runId;
}

/** Every receipt has "invoice", and either "rounding" or "timeout". Its ticket is in a few others. */
async function fileReceipts({ journal }: Rig, client: ClientBase, originals: string[]): Promise<void> {
  const entries = new Map<string, Entry | null>();
  for (const id of originals) entries.set(id, entryOf(await readRun(journal, { id, headSeq: 1 })));
  const { rows } = await client.query<
    Record<"original" | "project" | "agent" | "model", string> & { n: number; at: Date }
  >("SELECT number::int AS n, original, project, agent, model, at FROM plan ORDER BY number");
  for (let from = 0; from < rows.length; from += FILED_AT_ONCE) {
    const batch = rows.slice(from, from + FILED_AT_ONCE).flatMap(({ n, original, project, agent, model, at }) => {
      const entry = entries.get(original);
      const own = {
        projectId: project,
        agents: [agent, model],
        paths: [`src/area${n % 20}/file${n % 500}.ts`],
        text: `Fix invoice ${n % 2 ? "rounding" : "timeout"} for ticket${n % 3000}`,
        finishedAt: at.toISOString(),
      };
      return entry ? [[n, { ...entry, ...own }] as const] : [];
    });
    await fileEntries(client, new Map(batch));
  }
}
