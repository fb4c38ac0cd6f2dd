import { z } from "zod";
import { dismissFiring, findFiring, fireNow, retryFiring } from "@/server/automation/triggers/by-hand";
import { checkTrigger, type TriggerStore } from "@/server/automation/triggers/check";
import { eventIn, UNFIRED } from "@/server/automation/triggers/firings";
import {
  findTrigger,
  removeTrigger,
  rotateSecret,
  saveTrigger,
  switchTrigger,
} from "@/server/automation/triggers/store";
import {
  describeCause,
  firingViews,
  nextFirings,
  triggerView,
  type FiringView,
} from "@/server/automation/triggers/views";
import { FIRING_STATUSES } from "@/server/run/firings";
import { MAX_OVERLAP_HOURS } from "@/server/webhooks/limits";
import { givenParameters, id, pageOf, paging, storableText } from "../inputs";
import { projectProcedure, router, type ProjectContext } from "../trpc";

const name = id.trim().describe("The trigger's name or id.");
const one = z.object({ name });
const oneFiring = z.object({ id: id.trim() });

export function triggerStoreOf({ settings, journal, projectId, caller }: ProjectContext): TriggerStore {
  const { organisationId, actor, role } = caller;
  return { settings, journal, organisationId, projectId, actor, role };
}

async function firingView(store: TriggerStore, firingId: string): Promise<FiringView> {
  return (await firingViews(store, [await findFiring(store, firingId)]))[0]!;
}

export const triggersRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's triggers, newest first." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx, input }) => {
      const { journal, projectId } = ctx;
      const { items, nextCursor } = await pageOf(
        input,
        (query) => journal.database.prisma.trigger.findMany({ ...query, where: { ...query.where, projectId } }),
        (row) => triggerView(triggerStoreOf(ctx), row),
      );
      return { items: await Promise.all(items), nextCursor };
    }),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one trigger, with its next firings." })
    .input(one)
    .query(async ({ ctx, input }) =>
      triggerView(triggerStoreOf(ctx), await findTrigger(triggerStoreOf(ctx), input.name)),
    ),

  check: projectProcedure
    .meta({ needs: "viewer", changesNothing: true, summary: "Validates a trigger, and says when it would fire." })
    .input(z.object({ trigger: storableText }))
    .mutation(async ({ ctx, input }) => {
      const checked = await checkTrigger(triggerStoreOf(ctx), input.trigger);
      const on = checked.ok ? checked.definition.on : undefined;
      return {
        valid: checked.ok,
        problems: checked.ok ? [] : checked.problems,
        fires: on ? describeCause(on) : null,
        nextFirings: on ? nextFirings(on) : [],
      };
    }),

  save: projectProcedure
    .meta({ needs: "author", summary: "Adds or changes a trigger, and gives a new webhook's secret this once." })
    .input(
      z.object({
        trigger: storableText,
        replaces: name
          .nullish()
          .describe("The trigger to change, or null for a new one. Default: the one of its name."),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const { trigger, ...saved } = await saveTrigger(triggerStoreOf(ctx), input.trigger, input.replaces);
      return { ...(await triggerView(triggerStoreOf(ctx), trigger)), ...saved };
    }),

  setEnabled: projectProcedure
    .meta({ needs: "author", summary: "Turns a trigger on or off." })
    .input(one.extend({ enabled: z.boolean() }))
    .mutation(async ({ ctx, input }) =>
      triggerView(triggerStoreOf(ctx), await switchTrigger(triggerStoreOf(ctx), input.name, input.enabled)),
    ),

  rotateSecret: projectProcedure
    .meta({ needs: "author", summary: "Gives a webhook trigger a new secret. The old one is taken for overlapHours." })
    .input(one.extend({ overlapHours: z.int().min(0).max(MAX_OVERLAP_HOURS).default(24) }))
    .mutation(async ({ ctx, input }) => {
      const { trigger, secret } = await rotateSecret(triggerStoreOf(ctx), input.name, input.overlapHours);
      return { ...(await triggerView(triggerStoreOf(ctx), trigger)), secret };
    }),

  fire: projectProcedure
    .meta({ needs: "author", summary: "Fires a trigger now, and gives the firing, which a worker then starts." })
    .input(
      one.extend({ parameters: givenParameters.default({}), idempotencyKey: storableText.min(1).max(200).optional() }),
    )
    .mutation(async ({ ctx, input }) => {
      const store = triggerStoreOf(ctx);
      return firingView(store, await fireNow(store, input.name, input.parameters, input.idempotencyKey));
    }),

  remove: projectProcedure
    .meta({ needs: "author", summary: "Removes a trigger with its firings." })
    .input(one)
    .mutation(async ({ ctx, input }) => ({ id: (await removeTrigger(triggerStoreOf(ctx), input.name)).id })),
});

export const firingsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the firings of a project's triggers, newest first." })
    .input(z.object({ ...paging, trigger: name.optional(), status: z.enum(FIRING_STATUSES).optional() }).prefault({}))
    .query(async ({ ctx, input }) => {
      const store = triggerStoreOf(ctx);
      const triggerId = input.trigger === undefined ? undefined : (await findTrigger(store, input.trigger)).id;
      const { items, nextCursor } = await pageOf(
        input,
        (query) =>
          ctx.journal.database.prisma.triggerFiring.findMany({
            ...query,
            where: { ...query.where, projectId: ctx.projectId, triggerId, status: input.status ?? { not: UNFIRED } },
            omit: { event: true },
            include: { trigger: { select: { name: true } } },
          }),
        (row) => row,
      );
      return { items: await firingViews(store, items), nextCursor };
    }),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one firing, with its event." })
    .input(oneFiring)
    .query(async ({ ctx, input }) => {
      const store = triggerStoreOf(ctx);
      const row = await findFiring(store, input.id);
      return { ...(await firingViews(store, [row]))[0]!, event: eventIn(row) ?? null };
    }),

  retry: projectProcedure
    .meta({ needs: "author", summary: "Queues a failed firing again, under the trigger as it is now." })
    .input(oneFiring)
    .mutation(async ({ ctx, input }) => {
      await retryFiring(triggerStoreOf(ctx), input.id);
      return firingView(triggerStoreOf(ctx), input.id);
    }),

  dismiss: projectProcedure
    .meta({ needs: "author", summary: "Takes a failed firing out of the inbox." })
    .input(oneFiring)
    .mutation(async ({ ctx, input }) => {
      await dismissFiring(triggerStoreOf(ctx), input.id);
      return firingView(triggerStoreOf(ctx), input.id);
    }),
});
