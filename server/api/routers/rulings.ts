import { z } from "zod";
import { ruledSentences, ruleOnSentence } from "@/server/engine/ruling";
import { readRun } from "@/server/journal/read";
import { id, reason } from "../inputs";
import { procedure, router } from "../trpc";
import { findFinishedRun, findRun } from "../views";

export const rulingsRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists a run's sentences with their rulings." })
    .input(z.object({ runId: id }))
    .query(async ({ ctx, input }) => ({
      items: ruledSentences(await readRun(ctx.journal, await findRun(ctx, input.runId))),
    })),

  rule: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Rules on one sentence of a finished run." })
    .input(
      z.object({
        runId: id,
        sentence: z.union([z.int(), z.string()], "must be a sentence's text or its number"),
        decision: z.enum(["holds", "rejected"]),
        reason,
      }),
    )
    .mutation(async ({ ctx, input: { runId, ...ruling } }) => {
      await findFinishedRun(ctx, runId);
      return { runId, ...(await ruleOnSentence(ctx.journal, runId, { ...ruling, by: ctx.caller.actor })) };
    }),
});
