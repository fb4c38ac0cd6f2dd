import { z } from "zod";
import { examine, type Examined } from "@/server/automation/saved/examine";
import { latestRunIds, listWorkflows, listWorkflowVersions } from "@/server/automation/saved/lists";
import { shippedTemplates } from "@/server/automation/saved/templates";
import { findWorkflow, saveWorkflow } from "@/server/automation/saved/versions";
import { BelayError } from "@/server/base/errors";
import { holds } from "@/server/base/roles";
import { formatProblem } from "@/server/contract/parse";
import { admit } from "@/server/secrets/admit";
import { outlineOf } from "@/server/workflow/outline";
import { rootsFor } from "@/server/workspace/roots";
import { stageFiles } from "../contract-files";
import { withFamilyStatus } from "../family-views";
import { directory, givenParameters, givenSecrets, pageAt, pageOf, paging, storableText, version } from "../inputs";
import { idempotencyKey, startAsCaller } from "../start";
import { procedure, projectProcedure, router, type ProjectContext } from "../trpc";
import { runListItem } from "../views";

const LATEST_RUNS = 5;

export const workflowName: z.ZodString = storableText.trim().min(1, "must not be empty").max(1000);
const named = z.object({ name: workflowName });
const written = z.object({ workflow: storableText, directory: directory.optional(), stageFiles });
const secrets = givenSecrets.optional();

export const workflowsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's saved workflows by name, each with its latest runs." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx, input }) => {
      const { database } = ctx.journal;
      const { items, nextCursor } = await pageAt(input, (slice) => listWorkflows(database, ctx.projectId, slice));
      const names = items.map(({ name }) => name);
      const where = { id: { in: await latestRunIds(database, ctx.projectId, names, LATEST_RUNS) } };
      const runs = await withFamilyStatus(
        ctx,
        await database.prisma.run.findMany({ where, orderBy: { number: "desc" } }),
      );
      return {
        nextCursor,
        items: items.map(({ text, ...saved }) => ({
          ...saved,
          outline: outlineOf(text) ?? {
            name: saved.name,
            objective: "",
            parameters: {},
            isSelfContained: false,
            stages: [],
          },
          latestRuns: runs
            .filter(({ workflow }) => workflow === saved.name)
            .map(runListItem)
            .map(({ id, status, verdict, createdAt }) => ({ id, status, verdict, createdAt })),
        })),
      };
    }),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one version of a saved workflow, by default the newest." })
    .input(named.extend({ version: version.optional() }))
    .query(({ ctx, input }) => findWorkflow(ctx.journal.database, ctx.projectId, input.name, input.version)),

  versions: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the versions of a saved workflow, newest first." })
    .input(named.extend(paging))
    .query(({ ctx, input }) =>
      pageAt(input, (slice) => listWorkflowVersions(ctx.journal.database, ctx.projectId, input.name, slice)),
    ),

  /** A mutation only because a workflow is too long for a URL. It stores nothing. */
  check: projectProcedure
    .meta({ needs: "viewer", changesNothing: true, summary: "Gives the problems for which a save would be refused." })
    .input(written)
    .mutation(async ({ ctx, input }) => {
      const { read } = await examined(ctx, input);
      return { valid: read.ok, problems: read.ok ? [] : read.problems, warnings: read.ok ? read.warnings : [] };
    }),

  save: projectProcedure
    .meta({ needs: "author", summary: "Stores a version of a workflow, with its stages' files, and runs nothing." })
    .input(
      written.extend({
        secrets,
        basedOn: version
          .or(z.literal(0))
          .optional()
          .describe("The version that was edited, or 0 for none. The save is refused if that is not the newest."),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      const { read, stageFiles: files } = await examined(ctx, input);
      if (!read.ok) {
        throw new BelayError("bad_input", read.problems.map((each) => formatProblem("workflow", each)).join("\n"));
      }
      return saveWorkflow(ctx.journal.database, {
        projectId: ctx.projectId,
        name: read.workflow.name,
        text: input.workflow,
        directory: input.directory,
        stageFiles: files,
        basedOn: input.basedOn,
        savedBy: ctx.caller.actor.name,
      });
    }),

  start: projectProcedure
    .meta({ needs: "author", summary: "Starts a run of a saved workflow." })
    .input(
      named.extend({ version: version.optional(), parameters: givenParameters.optional(), idempotencyKey, secrets }),
    )
    .mutation(async ({ ctx, input: { name, version: wanted, project: _project, ...options } }) => {
      const saved = await findWorkflow(ctx.journal.database, ctx.projectId, name, wanted);
      const place = { directory: saved.directory ?? undefined, stageFiles: saved.stageFiles };
      return { runId: await startAsCaller(ctx, { contractText: saved.text, ...place, ...options }) };
    }),

  runs: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the runs of the workflows with one name, newest first." })
    .input(named.extend(paging))
    .query(({ ctx, input }) => {
      const filter = { projectId: ctx.projectId, workflow: input.name, evalId: null };
      const { run } = ctx.journal.database.prisma;
      return pageOf(
        input,
        async (query) => withFamilyStatus(ctx, await run.findMany({ ...query, where: { ...query.where, ...filter } })),
        runListItem,
      );
    }),

  templates: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the workflows that ship with Belay, each as one text." })
    .query(async () => ({ items: await shippedTemplates() })),
});

/** Only someone who could start it may have the server's files read, or learn that a text is a secret's value. */
async function examined(
  { settings, journal, caller, projectId }: ProjectContext,
  input: z.infer<typeof written> & { secrets?: Record<string, string> | undefined },
): Promise<Examined> {
  const place = { projectId, directory: input.directory, stageFiles: input.stageFiles };
  if (!holds(caller.role, "author") || caller.readOnly) {
    return examine(journal, input.workflow, place, { roots: undefined, screen() {} });
  }
  const store = { settings, database: journal.database, projectId };
  const { refuseSecretsIn } = await admit(store, { author: caller.actor, secrets: input.secrets });
  const screen = (data: unknown): void => refuseSecretsIn("The workflow", data);
  const found = await examine(journal, input.workflow, place, {
    roots: await rootsFor(settings, caller.actor),
    screen,
  });
  // As data too, since YAML has escapes.
  if (found.read.ok) screen([found.read.workflow, found.read.contract, [...found.read.contracts.values()]]);
  return found;
}
