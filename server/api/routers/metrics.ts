import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { audited } from "@/server/database/audit";
import { csvOf } from "@/server/metrics/csv";
import { METRIC_IDS, type Reading } from "@/server/metrics/definitions";
import { DIMENSIONS } from "@/server/metrics/measures";
import { BUCKETS, rangeOf } from "@/server/metrics/periods";
import { MAX_REVIEW_MINUTE_USD } from "@/server/metrics/price";
import { reportMetrics, type MetricsReport } from "@/server/metrics/report";
import { runsBehind } from "@/server/metrics/runs-behind";
import type { Selection } from "@/server/metrics/selection";
import { summariseMetrics } from "@/server/metrics/summary";
import { id, pageOf, paging, storableText, type Page } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { runListItem, type RunListItem } from "../views";

const MAX_GROUPS = 100;
const GROUPS = `must be a whole number from 1 to ${MAX_GROUPS}`;
const PRICE = `must be a number of dollars from 0 to ${MAX_REVIEW_MINUTE_USD}`;

const day = z.iso
  .date({ error: "must be a day, as YYYY-MM-DD", abort: true })
  .regex(/^2[01]/, "must be in the years 2000 to 2199");
const label = storableText.min(1).max(400).optional();
const selecting = z.object({
  from: day.optional(),
  to: day.optional(),
  project: id.trim().optional(),
  contract: label,
  agent: label,
  model: label,
  harness: label,
});
const reporting = (groups: number) =>
  selecting
    .extend({
      bucket: z.enum(BUCKETS).optional(),
      split: z.enum(DIMENSIONS).optional(),
      groups: z.int(GROUPS).min(1, GROUPS).max(MAX_GROUPS, GROUPS).default(groups),
    })
    .prefault({});

export type MetricsInput = z.input<ReturnType<typeof reporting>>;

export interface MetricRun extends RunListItem {
  /** The metric over this run alone. */
  reading: Reading;
}

async function selectionOf({ journal, caller }: Context, input: z.infer<typeof selecting>): Promise<Selection> {
  const { contract, agent, model, harness } = input;
  const project =
    input.project === undefined ? caller.projectId : await projectOf(journal.database, caller, input.project);
  const filters = { project, contract, agent, model, harness };
  return { organisationId: caller.organisationId, ...rangeOf(input), filters };
}

async function report(context: Context, input: z.infer<ReturnType<typeof reporting>>): Promise<MetricsReport> {
  return reportMetrics(context.journal, await selectionOf(context, input), input);
}

export const metricsRouter = router({
  summary: procedure
    .meta({ needs: "viewer", summary: "Counts all runs by verdict and review, with their cost and what waits." })
    .query(({ ctx }) => summariseMetrics(ctx.journal.database, ctx.caller.organisationId)),

  report: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Gives every metric over a range of days, by period and by group.",
    })
    .input(reporting(8))
    .query(({ ctx, input }) => report(ctx, input)),

  csv: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the same report as CSV text." })
    .input(reporting(MAX_GROUPS))
    .query(async ({ ctx, input }) => {
      const made = await report(ctx, input);
      return { name: `belay-metrics-${made.from}-to-${made.to}.csv`, csv: csvOf(made), backlog: made.backlog };
    }),

  runs: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the runs behind a metric, the latest day first." })
    .input(selecting.extend({ metric: z.enum(METRIC_IDS), ...paging }))
    .query(async ({ ctx, input }): Promise<Page<MetricRun>> => {
      const selection = await selectionOf(ctx, input);
      const { items, nextCursor } = await pageOf(
        input,
        ({ where, take }) => runsBehind(ctx.journal, selection, input.metric, { before: where.number?.lt, take }),
        (behind) => behind,
      );
      const rows = await ctx.journal.database.prisma.run.findMany({
        where: { id: { in: items.map(({ runId }) => runId) } },
      });
      const runs = new Map(rows.map((row) => [row.id, runListItem(row)]));
      return { items: items.map(({ runId, reading }) => ({ ...runs.get(runId)!, reading })), nextCursor };
    }),

  setReviewPrice: procedure
    .meta({ needs: "lead", summary: "Sets what metrics take a minute of review to cost." })
    .input(z.object({ usd: z.number(PRICE).min(0, PRICE).max(MAX_REVIEW_MINUTE_USD, PRICE) }))
    .mutation(async ({ ctx, input }) => {
      const data = { reviewMinuteUsd: input.usd };
      const where = { id: ctx.caller.organisationId };
      await audited(ctx.journal.database, data, (tx) => tx.organisation.update({ where, data }));
      return data;
    }),
});
