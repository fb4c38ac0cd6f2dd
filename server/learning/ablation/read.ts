import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Ablation } from "@/server/database/generated/client";
import type { Component } from "@/server/harness/components";
import type { RunSummary } from "@/server/run/summary";
import { findEval, readEval, summariesOf, type EvalSummary } from "../evals/read";
import type { Figures } from "../evals/results";
import { adviceOn, worthOf, type Advice, type Worth } from "./worth";

export interface AblationSummary extends EvalSummary {
  version: number;
}

export interface AblationView extends AblationSummary {
  /** Those that its trials used. An outside agent that picks its own is named in their place. */
  models: string[];
  /** Of the version with every component. */
  whole: Figures;
  components: Worth[];
  /** Null until it has finished. */
  advice: Advice | null;
  notes: string[];
}

export async function findAblation({ prisma }: Database, id: string): Promise<Ablation> {
  const row = await prisma.ablation.findFirst({ where: { id } });
  if (row) return row;
  throw new BelayError("not_found", `There is no ablation "${oneLine(id)}". "belay ablations" lists them.`);
}

export function componentsOf({ components }: Ablation): Component[] {
  return JSON.parse(components) as Component[];
}

export async function ablationSummaries(database: Database, rows: Ablation[]): Promise<AblationSummary[]> {
  const where = { id: { in: rows.map(({ id }) => id) } };
  const evals = await summariesOf(database, await database.prisma.eval.findMany({ where, include: { suite: true } }));
  return rows.map(({ id, version }) => ({ ...evals.find((each) => each.id === id)!, version }));
}

export async function readAblation(database: Database, row: Ablation): Promise<AblationView> {
  const view = await readEval(database, await findEval(database, row.id));
  const { variants, cases: _cases, passRate: _passRate, succeeded: _succeeded, ...summary } = view;
  const whole = variants[0]!.figures.all;
  const removals = componentsOf(row).map((component, place) => {
    const { harness, againstBaseline } = variants[place + 1]!;
    return { component, draft: harness, comparison: againstBaseline!.all };
  });
  const isFinal = view.status === "finished";
  const components = worthOf(whole, removals, isFinal);
  const models = await modelsMeasured(database, [row.id]);
  const doubts = { endedEarly: view.states.skipped > 0, isReplayed: models.some((id) => id.startsWith("replay/")) };
  return {
    ...summary,
    version: row.version,
    models,
    whole,
    components,
    advice: isFinal ? adviceOn(components, doubts) : null,
  };
}

/** From the runs themselves, since each case may name a model of its own. */
export async function modelsMeasured({ prisma, pool }: Database, ids: string[]): Promise<string[]> {
  const { rows } = await pool.query<{ id: string }>(
    `SELECT min(run_id) AS id FROM eval_trials
     WHERE eval_id = ANY($1) AND variant = 0 AND state IN ('passed', 'failed') GROUP BY eval_id, case_id`,
    [ids],
  );
  const runs = await prisma.run.findMany({
    where: { id: { in: rows.map(({ id }) => id) } },
    select: { summary: true },
  });
  const models = runs.flatMap(({ summary }) => {
    const { model, agent } = JSON.parse(summary) as RunSummary;
    return model ?? agent ?? [];
  });
  return [...new Set(models)].toSorted();
}
