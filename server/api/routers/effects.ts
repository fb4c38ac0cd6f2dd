import { z } from "zod";
import { lowerAfterRollback } from "@/server/automation/autonomy/change";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Effect, Run } from "@/server/database/generated/client";
import { planRollback, startRollback } from "@/server/engine/rollback";
import { settleEffect } from "@/server/engine/settle";
import { isTooDeep, MAX_JSON_DEPTH } from "@/server/gateway/outside/json";
import { inFamilyOf } from "@/server/journal/family";
import { FOR_A_PERSON } from "@/server/run/effects";
import { effectListItem, effectView } from "../effect-views";
import { id, pageOf, paging, reason } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { findRun } from "../views";

const MAX_RESULT_BYTES = 64 * 1024;

const result = z
  .unknown()
  .refine(
    (value) => !isTooDeep(value) && Buffer.byteLength(JSON.stringify(value ?? null)) <= MAX_RESULT_BYTES,
    `must be JSON of at most 64 KiB and ${MAX_JSON_DEPTH} levels`,
  );

async function findEffect({ journal, caller }: Context, effectId: string): Promise<Effect & { run: Run }> {
  const row = await journal.database.prisma.effect.findFirst({
    where: { id: effectId, run: { organisationId: caller.organisationId } },
    include: { run: true },
  });
  if (!row) throw new BelayError("not_found", `There is no effect "${oneLine(effectId)}". "belay effects" lists them.`);
  return row;
}

export const effectsRouter = router({
  /** Every effect that a run sent. With no `runId`, those of all runs that need a person. */
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists a run's effects, or all that need a person." })
    .input(z.object({ ...paging, runId: id.optional() }).prefault({}))
    .query(async ({ ctx, input }) => {
      const filter =
        input.runId === undefined
          ? { state: { in: FOR_A_PERSON }, run: { organisationId: ctx.caller.organisationId } }
          : { run: inFamilyOf((await findRun(ctx, input.runId)).id) };
      const { effect } = ctx.journal.database.prisma;
      return pageOf(
        input,
        (query) => effect.findMany({ ...query, where: { ...query.where, ...filter }, include: { run: true } }),
        effectListItem,
      );
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one effect with its history." })
    .input(z.object({ id }))
    .query(async ({ ctx, input }) => effectView(ctx.journal, await findEffect(ctx, input.id))),

  settle: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Says whether an unconfirmed effect took place." })
    .input(z.object({ id, happened: z.boolean(), reason, result: result.optional() }))
    .mutation(async ({ ctx, input: { id: effectId, ...answer } }) => {
      if (!answer.happened && answer.result !== undefined) {
        throw new BelayError("bad_input", "Only an effect that happened has a result. Leave it out.");
      }
      const { run } = await findEffect(ctx, effectId);
      const { state } = await settleEffect(ctx.settings, ctx.journal, run, {
        effectId,
        ...answer,
        by: ctx.caller.actor,
      });
      // Null while the run goes on.
      const { verdict } = await findRun(ctx, run.id);
      return { id: effectId, runId: run.id, state, verdict };
    }),

  rollbackPlan: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Shows what a rollback of a run would call." })
    .input(z.object({ runId: id }))
    .query(async ({ ctx, input }) => planRollback(ctx.journal, await findRun(ctx, input.runId))),

  rollback: procedure
    .meta({ needs: "author", reach: "project", summary: "Starts a run that undoes this one's effects." })
    .input(z.object({ runId: id }))
    .mutation(async ({ ctx, input: { runId } }) => {
      const started = await startRollback(ctx.journal, await findRun(ctx, runId), ctx.caller.actor);
      await lowerAfterRollback(ctx.journal.database, runId, ctx.caller.actor.name);
      return started;
    }),
});
