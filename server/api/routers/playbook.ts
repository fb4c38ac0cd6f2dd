import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { readModel } from "@/server/contract/names";
import { scalar } from "@/server/contract/scalar";
import { audit, audited } from "@/server/database/audit";
import type { Reflection } from "@/server/database/generated/client";
import type { Edit } from "@/server/harness/curate";
import { bulletsOf } from "@/server/harness/playbook";
import { claimRun } from "@/server/learning/playbook/queue";
import { NO_REFLECTOR, reflect } from "@/server/learning/playbook/reflect";
import { dismissEdit, editsOf, savePlaybook, workingPlaybook } from "@/server/learning/playbook/working";
import { resolveModel } from "@/server/models/resolve";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router } from "../trpc";
import { findFinishedRun, findRun } from "../views";

const DEFAULT_USD = 0.25;
const MAX_USD = 20;

const after = z.enum(["finish", "review", "request"]);

export interface ReflectionView {
  runId: string;
  state: "queued" | "working" | "done" | "failed" | "skipped";
  edits: Edit[];
  /** Why it failed or was skipped. */
  note: string | null;
  model: string | null;
  usd: number | null;
  at: string;
}

export const playbookRouter = router({
  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives a project's playbook, with the edits that wait to be saved." })
    .query(async ({ ctx: { journal, projectId } }) => {
      const { database } = journal;
      const { version, path, saved, playbook, edits, pruned, digest } = await workingPlaybook({ database, projectId });
      const row = await database.prisma.reflector.findFirst({ where: { projectId } });
      const reflector = row && { model: row.model, after: after.parse(row.after), usd: row.usd };
      return { reflector, version, path, digest, saved: bulletsOf(saved), bullets: bulletsOf(playbook), edits, pruned };
    }),

  reflections: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's reflections, newest first." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx: { journal, projectId }, input }) =>
      pageOf(
        input,
        (query) => journal.database.prisma.reflection.findMany({ ...query, where: { ...query.where, projectId } }),
        viewOf,
      ),
    ),

  setReflector: projectProcedure
    .meta({ needs: "lead", summary: "Names the model that looks back on a project's runs, and when it does." })
    .input(
      z.object({
        model: storableText.max(200).pipe(scalar(readModel)),
        after: after.default("finish"),
        usd: z.number().positive().max(MAX_USD).default(DEFAULT_USD).describe("The most that one reflection may cost."),
      }),
    )
    .mutation(async ({ ctx: { settings, journal, projectId }, input: { model, after: when, usd } }) => {
      if (model.startsWith("replay/"))
        throw new BelayError("bad_input", "A reflector cannot be scripted. Name a provider's model.");
      await resolveModel({ id: model, directory: undefined, settings, blobs: journal.blobs });
      const reflector = { model, after: when, usd };
      await audited(journal.database, { target: "playbook", ...reflector }, (tx) =>
        tx.reflector.upsert({ where: { projectId }, create: { projectId, ...reflector }, update: reflector }),
      );
      return reflector;
    }),

  removeReflector: projectProcedure
    .meta({ needs: "lead", summary: "Stops reflecting on a project's runs. The playbook stays." })
    .mutation(async ({ ctx: { journal, projectId } }) => {
      const { count } = await audited(journal.database, { target: "playbook" }, (tx) =>
        tx.reflector.deleteMany({ where: { projectId } }),
      );
      return { removed: count > 0 };
    }),

  reflect: procedure
    .meta({ needs: "author", reach: "project", summary: "Has the reflector look back on a finished run now." })
    .input(z.object({ runId: id }))
    .mutation(async ({ ctx, input: { runId } }) => {
      const { settings, journal } = ctx;
      const { database } = journal;
      const { projectId } = await findFinishedRun(ctx, runId);
      if (!(await database.prisma.reflector.findFirst({ where: { projectId } })))
        throw new BelayError("conflict", NO_REFLECTOR);
      const claim = await claimRun(database, projectId, runId);
      if (!claim) throw new BelayError("conflict", `${runId} has its reflection, or is getting it. A run counts once.`);
      await audit(database, database.pool, { target: runId });
      await reflect(settings, journal, claim);
      return viewOf(await database.prisma.reflection.findFirstOrThrow({ where: { runId } }));
    }),

  dismiss: procedure
    .meta({ needs: "lead", reach: "project", summary: "Keeps one waiting edit out of the playbook." })
    .input(z.object({ runId: id, number: z.int32().min(1) }))
    .mutation(async ({ ctx, input: { runId, number } }) => {
      const { projectId } = await findRun(ctx, runId);
      await dismissEdit({ database: ctx.journal.database, projectId }, runId, number, ctx.caller.actor.name);
      return { runId, number };
    }),

  save: projectProcedure
    .meta({ needs: "lead", summary: "Saves the playbook with its waiting edits as a harness version." })
    .input(
      z
        .object({
          seen: storableText
            .max(64)
            .optional()
            .describe("The digest that was read. The save is refused for any other."),
          draft: z.boolean().optional(),
        })
        .prefault({}),
    )
    .mutation(({ ctx: { settings, journal, projectId, caller }, input: { seen, draft } }) =>
      savePlaybook({ settings, database: journal.database, projectId }, { seen, draft, by: caller.actor.name }),
    ),
});

function viewOf(row: Reflection): ReflectionView {
  const { runId, state, note, model, usd, at } = row;
  return {
    runId,
    state: state as ReflectionView["state"],
    edits: editsOf(row),
    note,
    model,
    usd,
    at: at.toISOString(),
  };
}
