import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { abandonDelivery, retryDelivery } from "@/server/automation/delivery/intervene";
import { goesToForge, requireGranted } from "@/server/automation/delivery/place";
import { requestDelivery } from "@/server/automation/delivery/request";
import { deliveryIn, findDelivery, type Row } from "@/server/automation/delivery/rows";
import { viewsOf, type RunDeliveryView } from "@/server/automation/delivery/views";
import { BelayError } from "@/server/base/errors";
import {
  CONFLICT_TAKERS,
  DESTINATIONS,
  isBranchName,
  keysWithoutMeaning,
  MAX_ROUNDS,
  normaliseDeliver,
  REVIEW_ANSWERS,
} from "@/server/contract/deliver";
import { connectionRows } from "@/server/forge/connections";
import { requireUnpruned } from "@/server/journal/pruned";
import { readRun } from "@/server/journal/read";
import { DELIVERY_STATES } from "@/server/run/delivery";
import { id, pageOf, paging, reason, storableText } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { findFinishedRun } from "../views";

export type { RunDeliveryView };

const one = z.object({ id: id.trim() });
const API_KEYS = { on_conflict: "onConflict", on_review: "onReview" } as const;

const request = z
  .strictObject({
    runId: id,
    to: z.enum(DESTINATIONS).default("pull_request"),
    forge: id.trim().optional(),
    target: storableText.trim().refine(isBranchName, 'must be a branch\'s name, such as "main"').optional(),
    merge: z.boolean().optional(),
    onConflict: z.enum(CONFLICT_TAKERS).optional(),
    onReview: z.enum(REVIEW_ANSWERS).optional(),
    rounds: z.int().min(0).max(MAX_ROUNDS).optional(),
  })
  .superRefine((input, context) => {
    for (const written of keysWithoutMeaning(input.to)) {
      const key = written === "on_conflict" || written === "on_review" ? API_KEYS[written] : written;
      if (input[key] !== undefined)
        context.addIssue({ code: "custom", path: [key], message: `means nothing for a ${input.to}` });
    }
  });

async function viewOf({ journal }: Context, row: Row): Promise<RunDeliveryView> {
  return (await viewsOf(journal, [row]))[0]!;
}

export const deliveryRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the deliveries of results, newest first." })
    .input(
      z
        .object({
          ...paging,
          runId: id.optional(),
          project: id.trim().optional(),
          state: z.enum(DELIVERY_STATES).optional(),
        })
        .prefault({}),
    )
    .query(async ({ ctx: { journal, caller }, input: { runId, project, state, ...page } }) => {
      const projectId = project === undefined ? undefined : await projectOf(journal.database, caller, project);
      const where = { projectId, state, ...(runId !== undefined && { runs: { some: { runId } } }) };
      const { items, nextCursor } = await pageOf(
        page,
        (query) => journal.database.prisma.delivery.findMany({ ...query, where: { ...query.where, ...where } }),
        (row) => row,
      );
      return { items: await viewsOf(journal, items), nextCursor };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one delivery of a result, with its history." })
    .input(one)
    .query(async ({ ctx, input }) => viewOf(ctx, await findDelivery(ctx.journal, input.id))),

  patch: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a delivered patch file, in base64." })
    .input(one)
    .query(async ({ ctx: { journal }, input }) => {
      const row = await findDelivery(journal, input.id);
      const end = deliveryIn(row)?.end;
      if (end?.kind !== "delivered" || !end.patch) {
        throw new BelayError(
          "conflict",
          `${row.id} has no patch file. "belay deliver ${row.runId} --to patch" makes one.`,
        );
      }
      await requireUnpruned(journal.database.prisma, row.runId, "its patch file is no longer kept");
      return { name: `${row.runId}.patch`, base64: Buffer.from(await journal.blobs.get(end.patch)).toString("base64") };
    }),

  choices: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says where a finished run's result can be delivered." })
    .input(z.object({ runId: id }))
    .query(async ({ ctx, input }) => {
      const { projectId, base } = await readRun(ctx.journal, await findFinishedRun(ctx, input.runId));
      const rows = await connectionRows({ database: ctx.journal.database, projectId });
      return {
        forges: rows.map(({ name, repository, defaultBranch, merge }) => ({ name, repository, defaultBranch, merge })),
        isLocal: !goesToForge(normaliseDeliver("branch"), base),
      };
    }),

  request: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Delivers a finished run's result, whatever its verdict." })
    .input(request)
    .mutation(async ({ ctx, input: { runId, onConflict, onReview, ...rest } }) => {
      const run = await readRun(ctx.journal, await findFinishedRun(ctx, runId));
      const terms = normaliseDeliver({ ...rest, on_conflict: onConflict, on_review: onReview });
      await requireGranted(ctx.journal.database, run, terms);
      return viewOf(ctx, await requestDelivery(ctx.journal, run, terms, ctx.caller.actor));
    }),

  retry: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Has a delivery try again, or look at its forge now." })
    .input(one)
    .mutation(async ({ ctx, input }) => viewOf(ctx, await retryDelivery(ctx.journal, input.id, ctx.caller.actor))),

  abandon: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Gives a delivery up, and closes its pull request." })
    .input(one.extend({ reason: reason.optional() }))
    .mutation(async ({ ctx, input }) =>
      viewOf(ctx, await abandonDelivery(ctx.journal, input.id, ctx.caller.actor, input.reason)),
    ),
});
