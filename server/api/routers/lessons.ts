import { z } from "zod";
import { adopt, dismiss, withdraw } from "@/server/learning/ladder/adopt";
import { evidenceOf } from "@/server/learning/ladder/evidence";
import { prepare } from "@/server/learning/ladder/prepare";
import { changeView, lessonViews, listOffers, readLadder } from "@/server/learning/ladder/read";
import { MAX_LESSON_CHARACTERS, STEPS } from "@/server/run/lessons";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router } from "../trpc";
import { acting } from "./evals";

const ofPattern = z.object({ patternKey: id.trim() });
const adopting = ofPattern.extend({
  step: z.enum(STEPS),
  text: storableText
    .max(MAX_LESSON_CHARACTERS, `must be ${MAX_LESSON_CHARACTERS} characters at most`)
    .regex(/\S/, "must not be empty")
    .describe("The step's draft, as a person has edited or confirmed it."),
});

export const lessonsRouter = router({
  offers: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the recurring failures that are offered a step up the ladder." })
    .query(async ({ ctx }) => ({ projectId: ctx.projectId, items: await listOffers(ctx) })),

  offered: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Counts the offers of each project that has any." })
    .query(async ({ ctx: { journal } }) => {
      const { project, runDiagnosis, diagnosisIntake } = journal.database.prisma;
      const items = [];
      for (const { id: projectId, name } of await project.findMany({ orderBy: { name: "asc" } })) {
        const failed = { where: { projectId }, select: { runId: true } };
        if (!(await diagnosisIntake.findFirst(failed)) && !(await runDiagnosis.findFirst(failed))) continue;
        const offers = (await listOffers({ journal, projectId })).length;
        if (offers > 0) items.push({ projectId, name, offers });
      }
      return { items };
    }),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists adopted lessons, newest first, with whether each failure came back." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx, input }) => {
      const { journal, projectId } = ctx;
      const { items, nextCursor } = await pageOf(
        input,
        (query) => journal.database.prisma.lesson.findMany({ ...query, where: { ...query.where, projectId } }),
        (row) => row,
      );
      return { items: await lessonViews(ctx, items), nextCursor };
    }),

  ladder: projectProcedure
    .meta({ needs: "viewer", summary: "Gives a pattern's lessons, its offer, and a draft of each step." })
    .input(ofPattern)
    .query(({ ctx, input }) => readLadder(ctx, input.patternKey)),

  check: projectProcedure
    .meta({
      needs: "lead",
      changesNothing: true,
      summary: "Refuses what an adoption would, and replays a lesson's rules over past calls.",
    })
    .input(adopting)
    .mutation(async ({ ctx, input }) => {
      await evidenceOf(ctx, input.patternKey);
      const prepared = await prepare(acting(ctx, ctx.projectId), input);
      return { replay: prepared.kind === "policy" ? prepared.replay : null };
    }),

  adopt: projectProcedure
    .meta({ needs: "lead", summary: "Adopts one step for a pattern, in the harness, the verifier or the policy." })
    .input(adopting)
    .mutation(async ({ ctx, input }) => {
      const adopted = await adopt(acting(ctx, ctx.projectId), input);
      return { id: adopted.id, change: changeView(adopted.change) };
    }),

  dismiss: projectProcedure
    .meta({ needs: "lead", summary: "Puts a pattern's offer aside until the failure has recurred." })
    .input(ofPattern)
    .mutation(async ({ ctx, input: { patternKey } }) => {
      await evidenceOf(ctx, patternKey);
      await dismiss(acting(ctx, ctx.projectId), patternKey);
      return { patternKey };
    }),

  withdraw: procedure
    .meta({ needs: "lead", reach: "project", summary: "Stops adding an adopted check to runs." })
    .input(z.object({ id }))
    .mutation(async ({ ctx, input }) => {
      await withdraw(ctx.journal.database, input.id);
      return { id: input.id };
    }),
});
