import { z } from "zod";
import { COMPONENT_NAMES } from "@/server/harness/components";
import { draftRemoval } from "@/server/learning/ablation/draft";
import { ablationOffer, waiveOffer } from "@/server/learning/ablation/offer";
import { ablationSummaries, findAblation, readAblation } from "@/server/learning/ablation/read";
import { startAblation } from "@/server/learning/ablation/start";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router } from "../trpc";
import { acting, evalInput, variantInput } from "./evals";

const component = z.enum(COMPONENT_NAMES);

export const ablationsRouter = router({
  start: projectProcedure
    .meta({ needs: "lead", summary: "Starts an eval of a harness version without each of its components in turn." })
    .input(
      evalInput.omit({ variants: true, prove: true }).extend({
        ...variantInput.omit({ label: true }).shape,
        components: z.array(component).min(1).optional().describe("By default, all that the version has."),
      }),
    )
    .mutation(async ({ ctx, input }) => ({ id: await startAblation(acting(ctx, ctx.projectId), input) })),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the project's ablations, newest first." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { database } = journal;
      const { items, nextCursor } = await pageOf(
        input,
        (query) => database.prisma.ablation.findMany({ ...query, where: { ...query.where, projectId } }),
        (row) => row,
      );
      return { items: await ablationSummaries(database, items), nextCursor };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives each component's gain and cost, and what to remove." })
    .input(z.object({ id }))
    .query(async ({ ctx: { journal }, input }) =>
      readAblation(journal.database, await findAblation(journal.database, input.id)),
    ),

  draft: procedure
    .meta({ needs: "lead", reach: "project", summary: "Gives a draft of the harness without an ablated component." })
    .input(z.object({ id, component }))
    .mutation(async ({ ctx: { settings, journal, caller }, input }) => {
      const { database } = journal;
      const row = await findAblation(database, input.id);
      if (database.action) database.action.projectId = row.projectId;
      return draftRemoval({ settings, database, projectId: row.projectId }, row, input.component, caller.actor.name);
    }),

  offers: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Lists the projects whose runs use a model that no ablation has measured.",
    })
    .query(async ({ ctx: { journal } }) => {
      const { database } = journal;
      const items = [];
      for (const { projectId } of await database.prisma.ablation.groupBy({ by: "projectId" })) {
        const offer = await ablationOffer({ database, projectId });
        if (offer) items.push(offer);
      }
      return { items };
    }),

  dismiss: projectProcedure
    .meta({ needs: "lead", summary: "Ends the offer of an ablation for one model." })
    .input(z.object({ model: storableText.min(1).max(4096) }))
    .mutation(async ({ ctx: { journal, projectId }, input }) => {
      await waiveOffer({ database: journal.database, projectId }, input.model);
      return { model: input.model };
    }),
});
