import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readModel } from "@/server/contract/names";
import { scalar } from "@/server/contract/scalar";
import type { EvalCase } from "@/server/database/generated/client";
import { wakeEval } from "@/server/learning/evals/advance";
import { atifOf } from "@/server/learning/evals/atif";
import { caseFromRun, removeCase, saveCase } from "@/server/learning/evals/cases";
import { evalJunit } from "@/server/learning/evals/junit";
import { compareEvals, findEval, heldRuns, readEval, summariesOf } from "@/server/learning/evals/read";
import { startEval } from "@/server/learning/evals/start";
import { casesOf, caseView, findSuite } from "@/server/learning/evals/suites";
import { pinnedIn, type Acting } from "@/server/learning/evals/terms";
import {
  CASE_KINDS,
  MAX_CASES,
  MAX_EVAL_CONCURRENCY,
  MAX_NAME_CHARACTERS,
  MAX_REFERENCE_BYTES,
  MAX_TRIALS_PER_CASE,
  MAX_VARIANTS,
  REGRESSION_SUITE,
} from "@/server/run/evals";
import { SPLITS } from "@/server/run/trial";
import { contractFiles, uploadOf } from "../contract-files";
import { givenParameters, givenSecrets, harnessVersion, id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router, type Context } from "../trpc";
import { findRun } from "../views";
import { optionalPaging, sliceOf } from "../whole-lists";

const name = storableText
  .trim()
  .min(1)
  .refine(
    (text) => oneLine(text, MAX_NAME_CHARACTERS) === text,
    `must be one line of ${MAX_NAME_CHARACTERS} characters at most`,
  );
const split = z.enum(SPLITS).optional();
const model = storableText.max(4096).pipe(scalar(readModel));
const ofOne = z.object({ id });
const variant = z
  .int()
  .min(0)
  .max(MAX_VARIANTS - 1)
  .default(0);

export const variantInput = z.strictObject({
  label: name.optional(),
  model: model.optional(),
  agent: storableText.trim().min(1).max(4096).optional().describe("built-in, an ACP preset, or a command line."),
  harness: harnessVersion.optional(),
});

export const evalInput = z.object({
  suite: name,
  caseIds: z.array(id).min(1).max(MAX_CASES).optional(),
  split,
  variants: z
    .array(variantInput)
    .min(1)
    .max(MAX_VARIANTS)
    .optional()
    .describe("Each after the first is compared with the first."),
  prove: z.boolean().optional().describe("Tries each case untouched, and with its reference solution."),
  trials: z.int().min(1).max(MAX_TRIALS_PER_CASE).optional(),
  concurrency: z.int().min(1).max(MAX_EVAL_CONCURRENCY).optional(),
  maxUsd: z.number().min(0.001).max(1_000_000).optional(),
  judge: model.optional(),
  secrets: givenSecrets.optional(),
});

export function acting({ settings, journal, caller }: Context, projectId: string): Acting {
  return { settings, journal, organisationId: caller.organisationId, projectId, author: caller.actor };
}

async function findCase({ journal }: Context, caseId: string): Promise<EvalCase> {
  const row = await journal.database.prisma.evalCase.findFirst({ where: { id: caseId } });
  if (row) return row;
  throw new BelayError("not_found", `There is no case "${oneLine(caseId)}". "belay evals cases SUITE" lists them.`);
}

export const suitesRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the project's eval suites that have cases." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx: { journal, projectId }, input }) =>
      pageOf(
        input,
        (query) =>
          journal.database.prisma.evalSuite.findMany({
            ...query,
            where: { ...query.where, projectId, cases: { some: { retiredAt: null } } },
            include: { cases: { where: { retiredAt: null }, select: { split: true } } },
          }),
        (suite) => ({
          name: suite.name,
          cases: suite.cases.length,
          heldOut: suite.cases.filter((each) => each.split === "held_out").length,
          createdAt: suite.createdAt.toISOString(),
        }),
      ),
    ),
});

export const casesRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the cases of a suite." })
    .input(z.object({ suite: name, split, ...optionalPaging }))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const project = { database: journal.database, projectId };
      const cases = await casesOf(project, await findSuite(project, input.suite), input.split);
      return sliceOf(cases.map(caseView), input, (each) => each.name);
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a case with its contract." })
    .input(ofOne)
    .query(async ({ ctx, input }) => {
      const row = await findCase(ctx, input.id);
      const { contractText, base, hidden } = pinnedIn(row);
      const files = { source: base.source, commit: base.commit, hiddenFiles: hidden.map(({ path }) => path) };
      return { ...caseView(row), contract: contractText, ...files };
    }),

  save: projectProcedure
    .meta({ needs: "author", summary: "Stores a case in a suite, with every file that its contract names." })
    .input(
      z.object({
        suite: name,
        name,
        contract: storableText,
        ...contractFiles,
        kind: z.enum(CASE_KINDS).optional(),
        split,
        parameters: givenParameters.optional(),
        reference: storableText
          .min(1)
          .refine(
            (text) => Buffer.byteLength(text) <= MAX_REFERENCE_BYTES,
            `must be ${MAX_REFERENCE_BYTES} bytes at most`,
          )
          .optional()
          .describe("A shell script that solves the case."),
      }),
    )
    .mutation(async ({ ctx, input: { contract, upload, ...given } }) => {
      const request = { ...given, contractText: contract, upload: await uploadOf(ctx, upload) };
      const { row, isNew } = await saveCase(acting(ctx, ctx.projectId), request);
      return { ...caseView(row), isNew, notes: pinnedIn(row).base.notes };
    }),

  fromRun: procedure
    .meta({ needs: "author", reach: "project", summary: "Makes a regression case from a run." })
    .input(z.object({ runId: id, suite: name.default(REGRESSION_SUITE) }))
    .mutation(async ({ ctx, input }) => {
      const run = await findRun(ctx, input.runId);
      const { row, isNew } = await caseFromRun(acting(ctx, run.projectId), run, input.suite);
      return { ...caseView(row), suite: input.suite, projectId: run.projectId, isNew };
    }),

  remove: procedure
    .meta({ needs: "author", reach: "project", summary: "Takes a case out of its suite." })
    .input(ofOne)
    .mutation(async ({ ctx, input }) => {
      await removeCase(ctx.journal.database, await findCase(ctx, input.id));
      return { id: input.id };
    }),
});

export const evalsRouter = router({
  start: projectProcedure
    .meta({ needs: "author", summary: "Starts an eval of a suite." })
    .input(evalInput)
    .mutation(async ({ ctx, input }) => ({ id: await startEval(acting(ctx, ctx.projectId), input) })),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the project's evals, newest first." })
    .input(z.object({ ...paging, suite: name.optional() }).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { database } = journal;
      const filter = { projectId, suite: { name: input.suite } };
      const { items, nextCursor } = await pageOf(
        input,
        (query) =>
          database.prisma.eval.findMany({ ...query, where: { ...query.where, ...filter }, include: { suite: true } }),
        (row) => row,
      );
      return { items: await summariesOf(database, items), nextCursor };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives an eval's results so far." })
    .input(ofOne.extend({ split }))
    .query(async ({ ctx: { journal }, input }) =>
      readEval(journal.database, await findEval(journal.database, input.id), input.split),
    ),

  progress: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Counts an eval's trials by their state." })
    .input(ofOne)
    .query(async ({ ctx: { journal }, input }) => {
      const row = await findEval(journal.database, input.id);
      const [summary] = await summariesOf(journal.database, [row]);
      return { ...summary!, held: await heldRuns(journal.database, row.id) };
    }),

  junit: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives an eval's results as JUnit XML." })
    .input(ofOne)
    .query(async ({ ctx: { journal }, input }) => ({
      xml: evalJunit(await readEval(journal.database, await findEval(journal.database, input.id))),
    })),

  compare: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Compares two evals case by case." })
    .input(z.object({ baselineId: id, candidateId: id, baselineVariant: variant, candidateVariant: variant }))
    .query(async ({ ctx: { journal }, input }) => {
      const { database } = journal;
      const baseline = { row: await findEval(database, input.baselineId), variant: input.baselineVariant };
      const candidate = { row: await findEval(database, input.candidateId), variant: input.candidateVariant };
      return compareEvals(database, baseline, candidate);
    }),

  resume: procedure
    .meta({ needs: "author", reach: "project", summary: "Has a worker look at an eval at once." })
    .input(ofOne)
    .mutation(async ({ ctx: { journal }, input }) => {
      await wakeEval(journal.database, (await findEval(journal.database, input.id)).id, false);
      return { id: input.id };
    }),

  cancel: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Cancels an eval and its trials under way." })
    .input(ofOne)
    .mutation(async ({ ctx: { journal }, input }) => {
      await wakeEval(journal.database, (await findEval(journal.database, input.id)).id, true);
      return { id: input.id };
    }),
});

export const trajectoryProcedures = {
  trajectory: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a run and its children as an ATIF trajectory." })
    .input(z.object({ runId: id }))
    .query(async ({ ctx, input }) => atifOf(ctx.journal, (await findRun(ctx, input.runId)).id)),
};
