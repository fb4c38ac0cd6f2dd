import { z } from "zod";
import { createProject } from "@/server/auth/projects";
import { BelayError } from "@/server/base/errors";
import { projectViews, setLimits, type ProjectView } from "@/server/journal/project-limits";
import { procedure, projectProcedure, router, type Context } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

export type { ProjectView };

const MAX_CAP_USD = 1e9;
const MAX_CONCURRENCY = 10_000;

const name = z
  .string()
  .trim()
  .regex(
    /^[a-z\d][\w .-]{0,59}$/i,
    "must be up to 60 letters (a to z), digits, spaces, dots, _ and -, from a letter or digit",
  )
  .refine((text) => !/^prj_/i.test(text), 'must not start with "prj_", as ids do');
const cap = z.number().positive("must be above 0").max(MAX_CAP_USD, `must be ${MAX_CAP_USD} at most`).nullish();
const FROM_ONE = `must be a whole number from 1 to ${MAX_CONCURRENCY}`;
const slots = z.int(FROM_ONE).min(1, FROM_ONE).max(MAX_CONCURRENCY, FROM_ONE).nullish();

async function viewOf({ journal, caller }: Context, id: string): Promise<ProjectView> {
  const [view] = await projectViews(journal, caller.organisationId, id);
  if (!view) throw new Error(`There is no project ${id}.`);
  return view;
}

export const projectsRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the projects with their limits and spend." })
    .input(onlyPaging)
    .query(async ({ ctx: { journal, caller }, input }) =>
      sliceOf(await projectViews(journal, caller.organisationId, caller.projectId), input),
    ),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one project with its limits and spend." })
    .query(({ ctx }) => viewOf(ctx, ctx.projectId)),

  create: procedure
    .meta({ needs: "lead", summary: "Creates a project." })
    .input(z.object({ name }))
    .mutation(async ({ ctx, input }) => viewOf(ctx, await createProject(ctx.journal.database, ctx.caller, input.name))),

  /** Null removes a limit, and one that is left out stays. */
  setLimits: projectProcedure
    .meta({ needs: "lead", summary: "Sets a project's caps on spend and concurrency." })
    .input(z.object({ dailyUsd: cap, monthlyUsd: cap, concurrency: slots }))
    .mutation(async ({ ctx, input: { dailyUsd, monthlyUsd, concurrency } }) => {
      const limits = { dailyUsd, monthlyUsd, concurrency };
      if (Object.values(limits).every((limit) => limit === undefined)) {
        throw new BelayError("bad_input", "No limit was given. Give dailyUsd, monthlyUsd or concurrency.");
      }
      await setLimits(ctx.journal, ctx.projectId, limits, ctx.caller.actor);
      return viewOf(ctx, ctx.projectId);
    }),
});
