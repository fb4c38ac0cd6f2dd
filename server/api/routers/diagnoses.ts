import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { readModel } from "@/server/contract/names";
import { scalar } from "@/server/contract/scalar";
import { audit, audited } from "@/server/database/audit";
import { correct, noDiagnosis } from "@/server/learning/diagnosis/correct";
import { MAX_CITATIONS, SENTENCE_CHARACTERS } from "@/server/learning/diagnosis/diagnose";
import { catchUp } from "@/server/learning/diagnosis/intake";
import { label, NO_LABELLER, openLabeller } from "@/server/learning/diagnosis/label";
import {
  countByDay,
  diagnosedRunOf,
  findPattern,
  listPatterns,
  rowsOfPattern,
  sharedBy,
} from "@/server/learning/diagnosis/patterns";
import { claimLabel } from "@/server/learning/diagnosis/queue";
import { SIGNATURE_CHARACTERS } from "@/server/learning/diagnosis/signature";
import { takeIn } from "@/server/learning/diagnosis/store";
import { DEFAULT_LABEL_USD, FINDINGS, LABELLED_RUNS, MAX_LABELLER_SCRIPT, SCOPES } from "@/server/run/diagnosis";
import { diagnosisView } from "../diagnosis-views";
import { id, pageAt, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router } from "../trpc";
import { findRun } from "../views";

const DAY_MS = 86_400_000;
const MAX_DAYS = 366;
const MAX_USD = 20;

const scope = z
  .enum(SCOPES)
  .default("work")
  .describe("Runs that someone started, their subagents, candidates and stages, or held-in trials.");
const days = z.int().min(1).max(MAX_DAYS).describe("Only runs that finished on the last so many days, in UTC.");
const words = (most: number): z.ZodString => storableText.trim().min(1, "must not be empty").max(most);
const labels = z.enum(LABELLED_RUNS);

/** The start of the first of the last `count` days, today included. */
function startOf(count: number): Date {
  return new Date((Math.floor(Date.now() / DAY_MS) - count + 1) * DAY_MS);
}

export const diagnosesRouter = router({
  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says why a run failed, with the events that show it." })
    .input(z.object({ runId: id }))
    .query(async ({ ctx, input: { runId } }) =>
      diagnosisView(ctx, await findRun(ctx, runId), await takeIn(ctx.journal, runId)),
    ),

  overview: projectProcedure
    .meta({ needs: "viewer", summary: "Counts a project's failed runs by day and cause." })
    .input(z.object({ scope, days: days.default(30) }).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const waiting = await catchUp(journal, projectId);
      const since = startOf(input.days);
      const counts = await countByDay(journal.database, { projectId, scope: input.scope, since });
      const row = await journal.database.prisma.labeller.findFirst({ where: { projectId } });
      const labeller = row && { model: row.model, scripted: row.script !== null, labels: labels.parse(row.labels) };
      return { since: since.toISOString(), counts, waiting, labeller: labeller && { ...labeller, usd: row.usd } };
    }),

  correct: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Puts a person's cause in place of a run's diagnosis." })
    .input(
      z.object({
        runId: id,
        cause: z.enum(FINDINGS),
        reason: words(SENTENCE_CHARACTERS).describe("One sentence, which becomes the summary."),
        signature: words(SIGNATURE_CHARACTERS).optional().describe("Runs with one cause and signature are a pattern."),
        events: z.array(z.int32().min(1)).max(MAX_CITATIONS).optional().describe("The seq of each event to cite."),
      }),
    )
    .mutation(async ({ ctx, input: { runId, ...correction } }) => {
      const run = await findRun(ctx, runId);
      await takeIn(ctx.journal, runId);
      const row = await correct(ctx.journal.database, run, { ...correction, by: ctx.caller.actor.name });
      return diagnosisView(ctx, run, row);
    }),

  uncorrect: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Takes back the correction of a run's diagnosis." })
    .input(z.object({ runId: id }))
    .mutation(async ({ ctx, input: { runId } }) => {
      const run = await findRun(ctx, runId);
      await takeIn(ctx.journal, runId);
      return diagnosisView(ctx, run, await correct(ctx.journal.database, run, undefined));
    }),

  label: procedure
    .meta({ needs: "author", reach: "project", summary: "Has the project's labeller label a failed run now." })
    .input(z.object({ runId: id }))
    .mutation(async ({ ctx, input: { runId } }) => {
      const { settings, journal } = ctx;
      const { database } = journal;
      const run = await findRun(ctx, runId);
      if (!(await takeIn(journal, runId))) throw noDiagnosis(runId);
      if (!(await database.prisma.labeller.findFirst({ where: { projectId: run.projectId } })))
        throw new BelayError("conflict", NO_LABELLER);
      const claim = await claimLabel(database, runId);
      if (!claim) throw new BelayError("conflict", `The labeller is at work on ${runId}. Look again in a moment.`);
      await audit(database, database.pool, { target: runId });
      await label(settings, journal, claim);
      return diagnosisView(ctx, run, await takeIn(journal, runId));
    }),

  setLabeller: projectProcedure
    .meta({ needs: "lead", summary: "Names the model that labels a project's failed runs, and which of them." })
    .input(
      z.object({
        model: storableText.max(200).pipe(scalar(readModel)),
        script: storableText.max(MAX_LABELLER_SCRIPT).optional().describe("For replay/NAME: the replay file's text."),
        labels: labels.default("thin").describe("Runs that are too thin for the rules, all, or only on request."),
        usd: z
          .number()
          .positive()
          .max(MAX_USD)
          .default(DEFAULT_LABEL_USD)
          .describe("The most that one label may cost."),
      }),
    )
    .mutation(async ({ ctx: { settings, journal, projectId }, input }) => {
      const { model, script = null, usd } = input;
      const scripted = model.startsWith("replay/");
      if (scripted !== (script !== null)) {
        const fix = `"belay labeller set --model replay/FILE" sends both`;
        throw new BelayError("bad_input", `A scripted labeller needs both a replay/ model and its script: ${fix}.`);
      }
      await openLabeller(settings, journal, { model, script });
      const terms = { model, labels: input.labels, usd };
      const data = { ...terms, script, since: new Date() };
      await audited(journal.database, { target: "labeller", ...terms }, (tx) =>
        tx.labeller.upsert({ where: { projectId }, create: { projectId, ...data }, update: data }),
      );
      return { ...terms, scripted };
    }),

  removeLabeller: projectProcedure
    .meta({ needs: "lead", summary: "Stops labelling a project's runs with a model. Its labels stay." })
    .mutation(async ({ ctx: { journal, projectId } }) => {
      const { count } = await audited(journal.database, { target: "labeller" }, (tx) =>
        tx.labeller.deleteMany({ where: { projectId } }),
      );
      return { removed: count > 0 };
    }),
});

export const patternsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the ways in which a project's runs fail, the commonest first." })
    .input(
      z
        .object({
          scope,
          days: days.optional(),
          cause: z.enum(FINDINGS).optional().describe("Default: any but infrastructure."),
          ...paging,
        })
        .prefault({}),
    )
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const waiting = await catchUp(journal, projectId);
      const since = input.days === undefined ? undefined : startOf(input.days);
      const selection = { projectId, scope: input.scope, since, cause: input.cause ?? "agent" } as const;
      return { ...(await pageAt(input, (page) => listPatterns(journal.database, selection, page))), waiting };
    }),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one pattern, with its runs by day and what they share." })
    .input(z.object({ key: id, scope, days: days.default(30).describe("How far back the trend goes.") }))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { database } = journal;
      await catchUp(journal, projectId);
      const selection = { projectId, scope: input.scope, key: input.key };
      const pattern = await findPattern(database, selection);
      const since = startOf(input.days);
      const [trend, rows] = await Promise.all([
        countByDay(database, { ...selection, since }),
        rowsOfPattern(database, selection),
      ]);
      return { ...pattern, since: since.toISOString(), trend, shared: sharedBy(rows), runsCompared: rows.length };
    }),

  runs: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the runs of one pattern with their diagnoses, newest first." })
    .input(z.object({ key: id, scope, ...paging }))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      await catchUp(journal, projectId);
      const selection = { projectId, scope: input.scope, key: input.key };
      await findPattern(journal.database, selection);
      return pageOf(
        input,
        ({ where, take }) => rowsOfPattern(journal.database, selection, { before: where.number?.lt, take }),
        diagnosedRunOf,
      );
    }),
});
