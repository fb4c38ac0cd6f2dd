import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import type { WebhookEndpoint } from "@/server/database/generated/client";
import { DELIVERY_STATUSES, ENDPOINT_KINDS, WEBHOOK_EVENTS } from "@/server/run/webhook-events";
import { findDelivery, ping, redeliver, redeliverFailed } from "@/server/webhooks/deliveries";
import {
  createEndpoint,
  findEndpoint,
  removeEndpoint,
  rotateSecret,
  updateEndpoint,
  type EndpointStore,
} from "@/server/webhooks/endpoints";
import { MAX_OVERLAP_HOURS, MAX_RECIPIENTS, MAX_URL_CHARACTERS } from "@/server/webhooks/limits";
import { deliveryListItem, deliveryView, endpointViews, type EndpointView } from "@/server/webhooks/views";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, router, type Context } from "../trpc";

const one = z.object({ id: id.trim() });
const written = z.object({
  name: storableText.trim().min(1, "must not be empty").max(100).optional(),
  url: storableText.trim().max(MAX_URL_CHARACTERS, `must be ${MAX_URL_CHARACTERS} characters at most`).optional(),
  recipients: z
    .array(z.email("must be an e-mail address, with no name").max(254))
    .min(1, "must not be empty")
    .max(MAX_RECIPIENTS, `must be ${MAX_RECIPIENTS} at most`)
    .optional(),
  events: z.array(z.enum(WEBHOOK_EVENTS)).min(1, "must not be empty").max(100).optional(),
  project: id.trim().nullish(),
});

function storeOf({ settings, journal: { database }, caller: { organisationId, actor } }: Context): EndpointStore {
  return { settings, database, organisationId, actor };
}

async function projectIdOf({ journal, caller }: Context, project?: string | null): Promise<string | null | undefined> {
  return typeof project === "string" ? projectOf(journal.database, caller, project) : project;
}

async function viewOf({ journal }: Context, row: WebhookEndpoint): Promise<EndpointView> {
  return (await endpointViews(journal.database, [row]))[0]!;
}

export const webhooksRouter = router({
  list: procedure
    .meta({ needs: "lead", summary: "Lists the endpoints that webhooks and notices go to, newest first." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx: { journal }, input }) => {
      const { webhookEndpoint } = journal.database.prisma;
      const { items, nextCursor } = await pageOf(
        input,
        (query) => webhookEndpoint.findMany(query),
        (row) => row,
      );
      return { items: await endpointViews(journal.database, items), nextCursor };
    }),

  get: procedure
    .meta({ needs: "lead", summary: "Gives one endpoint." })
    .input(one)
    .query(async ({ ctx, input }) => viewOf(ctx, await findEndpoint(storeOf(ctx), input.id))),

  create: procedure
    .meta({ needs: "lead", summary: "Adds an endpoint, and gives a webhook's signing secret this once." })
    .input(written.extend({ kind: z.enum(ENDPOINT_KINDS).default("webhook") }))
    .mutation(async ({ ctx, input: { kind, project, ...rest } }) => {
      const projectId = await projectIdOf(ctx, project);
      const { endpoint, secret } = await createEndpoint(storeOf(ctx), kind, { ...rest, projectId });
      return { ...(await viewOf(ctx, endpoint)), secret };
    }),

  update: procedure
    .meta({ needs: "lead", summary: "Changes an endpoint, or turns it on or off. A null project stands for all." })
    .input(one.extend(written.shape).extend({ enabled: z.boolean().optional() }))
    .mutation(async ({ ctx, input: { id: endpointId, project, ...rest } }) => {
      const projectId = await projectIdOf(ctx, project);
      return viewOf(ctx, await updateEndpoint(storeOf(ctx), endpointId, { ...rest, projectId }));
    }),

  rotateSecret: procedure
    .meta({ needs: "lead", summary: "Gives a webhook a new secret. The old one also signs for overlapHours." })
    .input(one.extend({ overlapHours: z.int().min(0).max(MAX_OVERLAP_HOURS).default(24) }))
    .mutation(async ({ ctx, input }) => {
      const { endpoint, secret } = await rotateSecret(storeOf(ctx), input.id, input.overlapHours);
      return { ...(await viewOf(ctx, endpoint)), secret };
    }),

  ping: procedure
    .meta({ needs: "lead", summary: "Sends a test message to an endpoint once, and gives the delivery." })
    .input(one)
    .mutation(async ({ ctx, input }) => deliveryView(await ping(storeOf(ctx), input.id))),

  redeliverFailed: procedure
    .meta({ needs: "lead", summary: "Queues every failed delivery of an endpoint again." })
    .input(one)
    .mutation(async ({ ctx, input }) => ({ queued: await redeliverFailed(storeOf(ctx), input.id) })),

  remove: procedure
    .meta({ needs: "lead", summary: "Removes an endpoint with its deliveries." })
    .input(one)
    .mutation(async ({ ctx, input }) => {
      await removeEndpoint(storeOf(ctx), input.id);
      return { id: input.id };
    }),
});

export const deliveriesRouter = router({
  list: procedure
    .meta({ needs: "lead", summary: "Lists the deliveries of webhooks and notices, newest first." })
    .input(
      z
        .object({
          ...paging,
          endpointId: id.optional(),
          runId: id.optional(),
          status: z.enum(DELIVERY_STATUSES).optional(),
        })
        .prefault({}),
    )
    .query(async ({ ctx, input: { endpointId, runId, status, ...page } }) => {
      if (endpointId !== undefined) await findEndpoint(storeOf(ctx), endpointId);
      const { webhookDelivery } = ctx.journal.database.prisma;
      const include = { log: { orderBy: { number: "desc" }, take: 1 } } as const;
      return pageOf(
        page,
        (query) =>
          webhookDelivery.findMany({ ...query, where: { ...query.where, endpointId, runId, status }, include }),
        deliveryListItem,
      );
    }),

  get: procedure
    .meta({ needs: "lead", summary: "Gives one delivery, with its message and its attempts." })
    .input(one)
    .query(async ({ ctx, input }) => deliveryView(await findDelivery(storeOf(ctx), input.id))),

  redeliver: procedure
    .meta({ needs: "lead", summary: "Queues a delivery again, with the same id." })
    .input(one)
    .mutation(async ({ ctx, input }) => deliveryView(await redeliver(storeOf(ctx), input.id))),
});
