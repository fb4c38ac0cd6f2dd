import { z } from "zod";
import type { Database } from "@/server/database/connect";
import type { Canary } from "@/server/database/generated/client";
import { resolveHarness } from "@/server/journal/harness";
import {
  dismissCanary,
  promoteCanary,
  startCanary,
  stopCanary,
  type Deciding,
} from "@/server/learning/promotion/canary";
import { canaryView, findCanary, type CanaryView } from "@/server/learning/promotion/read-canary";
import {
  CANARY_SIDES,
  DEFAULT_CANARY,
  MAX_CANARY_RUNS,
  MAX_CANARY_SHARE,
  MAX_DECISION_REASON_CHARACTERS,
  ONCE_HELD,
  type CanaryOutcome,
  type CanarySide,
} from "@/server/run/canary";
import type { RunSummary } from "@/server/run/summary";
import { harnessVersion, id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router, type Context } from "../trpc";

const SHARE_RULE = `must be a whole percentage from 1 to ${MAX_CANARY_SHARE}`;

export const canaryTerms = z.object({
  share: z
    .int(SHARE_RULE)
    .min(1, SHARE_RULE)
    .max(MAX_CANARY_SHARE, SHARE_RULE)
    .default(DEFAULT_CANARY.share)
    .describe("The percentage of new runs that get the version."),
  runs: z
    .int()
    .min(1)
    .max(MAX_CANARY_RUNS)
    .default(DEFAULT_CANARY.runs)
    .describe("It has held once each side has this many runs that count."),
  onceHeld: z
    .enum(ONCE_HELD)
    .default(DEFAULT_CANARY.onceHeld)
    .describe("Whether it then waits for a person, or becomes current by itself."),
});

export const decision = z.object({
  id,
  reason: storableText.trim().min(1, "must not be empty").max(MAX_DECISION_REASON_CHARACTERS).optional(),
});

export const canariesRouter = router({
  start: projectProcedure
    .meta({ needs: "lead", summary: "Gives a harness version a share of a project's new runs." })
    .input(
      canaryTerms.extend({
        version: harnessVersion,
        from: z.int32().min(0).optional().describe("It is refused unless this is the current version."),
      }),
    )
    .mutation(async ({ ctx: { journal, caller, projectId }, input: { share, runs, onceHeld, ...input } }) => {
      const { database } = journal;
      const version = await resolveHarness({ database, projectId }, input.version);
      const whose = { organisationId: caller.organisationId, projectId, startedBy: caller.actor.name };
      const canary = await startCanary(database, { ...whose, version, share, runs, onceHeld }, input.from);
      return canaryView(database.prisma, canary);
    }),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's canaries, newest first. Only the first can be open." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { prisma } = journal.database;
      const { items, nextCursor } = await pageOf(
        input,
        (query) => prisma.canary.findMany({ ...query, where: { ...query.where, projectId } }),
        (row) => row,
      );
      return { items: await Promise.all(items.map((row) => canaryView(prisma, row))), nextCursor };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a canary, with how each side has done." })
    .input(z.object({ id }))
    .query(async ({ ctx: { journal }, input }) =>
      canaryView(journal.database.prisma, await findCanary(journal.database.prisma, input.id)),
    ),

  runs: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the runs that a canary drew, newest first." })
    .input(z.object({ id, side: z.enum(CANARY_SIDES).optional(), ...paging }))
    .query(async ({ ctx: { journal }, input }) => {
      const { prisma } = journal.database;
      const wanted = { canaryId: (await findCanary(prisma, input.id)).id, side: input.side };
      const { items, nextCursor } = await pageOf(
        input,
        (query) => prisma.canaryRun.findMany({ ...query, where: { ...query.where, ...wanted } }),
        ({ runId, side, outcome }) => ({ runId, side: side as CanarySide, outcome: outcome as CanaryOutcome | null }),
      );
      const runs = await prisma.run.findMany({
        where: { id: { in: items.map(({ runId }) => runId) } },
        select: { id: true, summary: true },
      });
      const names = new Map(runs.map((run) => [run.id, (JSON.parse(run.summary) as RunSummary).name]));
      return { items: items.map((item) => ({ ...item, name: names.get(item.runId) ?? item.runId })), nextCursor };
    }),

  promote: procedure
    .meta({ needs: "lead", reach: "project", summary: "Makes an open canary's version the current one." })
    .input(decision)
    .mutation(({ ctx, input }) => decide(ctx, input, promoteCanary)),

  stop: procedure
    .meta({ needs: "lead", reach: "project", summary: "Ends a canary, so that new runs get the current version." })
    .input(decision)
    .mutation(({ ctx, input }) => decide(ctx, input, stopCanary)),

  dismiss: procedure
    .meta({ needs: "lead", reach: "project", summary: "Takes a canary that has ended out of the inbox." })
    .input(z.object({ id }))
    .mutation(({ ctx, input }) => decide(ctx, input, dismissCanary)),
});

async function decide(
  { journal: { database }, caller }: Context,
  input: z.output<typeof decision>,
  change: (database: Database, deciding: Deciding) => Promise<Canary>,
): Promise<CanaryView> {
  const { projectId } = await findCanary(database.prisma, input.id);
  if (database.action) database.action.projectId = projectId;
  return canaryView(database.prisma, await change(database, { ...input, by: caller.actor.name }));
}
