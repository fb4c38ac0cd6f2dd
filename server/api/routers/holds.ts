import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { liftHold, placeHold, standingHolds, type Switch } from "@/server/automation/holds/switches";
import { findWorkflow } from "@/server/automation/saved/versions";
import { BelayError } from "@/server/base/errors";
import type { HoldKind } from "@/server/run/holds";
import { id, reason, storableText } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { optionalPaging, sliceOf } from "../whole-lists";

// Strict, because a misspelt key would change what is held.
const ofProject = z.strictObject({
  all: z.boolean().optional().describe("The whole organisation."),
  project: id.trim().optional(),
});
const ofWorkflow = ofProject.extend({
  workflow: storableText.trim().min(1).max(200).optional().describe("A saved workflow of the project, by name."),
});
const why = { reason: reason.pipe(storableText).optional() };

async function switchOf(
  { journal: { database }, caller }: Context,
  kind: HoldKind,
  { all, project, workflow }: z.infer<typeof ofWorkflow>,
): Promise<Switch> {
  const { organisationId } = caller;
  if (Boolean(all) === (project !== undefined || workflow !== undefined)) {
    const narrower = kind === "pause" ? "a project or a workflow" : "a project";
    throw new BelayError("bad_input", `Say what it covers: either all, or ${narrower}.`);
  }
  if (all && caller.projectId !== undefined) {
    throw new BelayError("forbidden", "This token is for one project, so it cannot do that to all. Name the project.");
  }
  if (all) return { kind, organisationId };
  const projectId = await projectOf(database, caller, project);
  if (database.action) database.action.projectId = projectId;
  return { kind, organisationId, projectId, workflow };
}

export const holdsRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the pauses and stop switches that stand." })
    .input(z.object({ ...optionalPaging, project: id.trim().optional() }).prefault({}))
    .query(async ({ ctx: { journal, caller }, input }) => {
      const { database } = journal;
      const projectId =
        input.project === undefined ? caller.projectId : await projectOf(database, caller, input.project);
      return sliceOf(await standingHolds(database, caller.organisationId, projectId), input, (hold) => hold.id);
    }),

  pause: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Pauses a saved workflow, a project or everything." })
    .input(ofWorkflow.extend(why))
    .mutation(async ({ ctx, input }) => {
      const { database } = ctx.journal;
      const target = await switchOf(ctx, "pause", input);
      // A misspelt name would pause nothing, and look as if it had.
      if (target.projectId && target.workflow) await findWorkflow(database, target.projectId, target.workflow);
      return placeHold(database, target, ctx.caller.actor, input.reason);
    }),

  resume: procedure
    .meta({
      needs: "reviewer",
      reach: "project",
      summary: "Lifts the pause of a saved workflow, a project or everything.",
    })
    .input(ofWorkflow)
    .mutation(async ({ ctx, input }) =>
      liftHold(ctx.journal.database, await switchOf(ctx, "pause", input), ctx.caller.actor),
    ),

  stop: procedure
    .meta({
      needs: "reviewer",
      reach: "project",
      summary: "Throws the stop switch, which holds every effect and delivery.",
    })
    .input(ofProject.extend(why))
    .mutation(async ({ ctx, input }) =>
      placeHold(ctx.journal.database, await switchOf(ctx, "stop", input), ctx.caller.actor, input.reason),
    ),

  release: procedure
    .meta({ needs: "lead", reach: "project", summary: "Releases the stop switch, so that what it held is sent." })
    .input(ofProject)
    .mutation(async ({ ctx, input }) =>
      liftHold(ctx.journal.database, await switchOf(ctx, "stop", input), ctx.caller.actor),
    ),
});
