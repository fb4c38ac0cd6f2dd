import { z } from "zod";
import { audited } from "@/server/database/audit";
import { findSuite } from "@/server/learning/evals/suites";
import { findProposal, proposalView, readLoop, summaryOf } from "@/server/learning/loop/read";
import { reviseSkill, skillsOf } from "@/server/learning/loop/skills";
import { startLoop, wakeLoop } from "@/server/learning/loop/start";
import { ASKING, findLoop, WHOLE_LOOP } from "@/server/learning/loop/terms";
import { MAX_TRIALS_PER_CASE } from "@/server/run/evals";
import {
  MAX_LOOKS,
  MAX_PROPOSALS,
  MAX_PROPOSER_SKILL_CHARACTERS,
  MAX_PROPOSER_SKILLS,
  MAX_ROUNDS,
  MIN_PROPOSER_TOKENS,
  PROPOSAL_STATUSES,
  PROPOSER_SKILL_NAME,
} from "@/server/run/improvements";
import { admit } from "@/server/secrets/admit";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router } from "../trpc";
import { acting, evalInput, variantInput } from "./evals";

const name = evalInput.shape.suite;
const { model, agent, harness } = variantInput.shape;
const ofOne = z.object({ id });
const upTo = (most: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(most).optional();

export const improvementsRouter = router({
  start: projectProcedure
    .meta({ needs: "lead", summary: "Starts the improvement loop on a suite." })
    .input(
      evalInput.pick({ suite: true, caseIds: true, judge: true, concurrency: true, secrets: true }).extend({
        proposer: model.describe("The model that proposes changes. By default `model`, or BELAY_MODEL."),
        proposerTokens: z.int().min(MIN_PROPOSER_TOKENS).max(10_000_000).optional().describe("The proposer's window."),
        harness,
        model: model.describe("The agent's model, in place of each case's."),
        agent,
        rounds: upTo(MAX_ROUNDS),
        proposals: upTo(MAX_PROPOSALS).describe("In each round."),
        looks: upTo(MAX_LOOKS).describe("How many proposals may be tried on the held-out cases."),
        trials: upTo(MAX_TRIALS_PER_CASE).describe("Of each case and side."),
        maxTrials: upTo(1_000_000),
        maxUsd: z.number().min(0.001).max(1_000_000).optional().describe("Over the proposer and the trials."),
      }),
    )
    .mutation(async ({ ctx, input }) => ({ id: await startLoop(acting(ctx, ctx.projectId), input) })),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the project's improvement loops, newest first." })
    .input(z.object({ ...paging, suite: name.optional() }).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { database } = journal;
      const filter = { projectId, suite: input.suite };
      const { items, nextCursor } = await pageOf(
        input,
        (query) =>
          database.prisma.improvement.findMany({ ...query, where: { ...query.where, ...filter }, include: WHOLE_LOOP }),
        (row) => row,
      );
      return { items: await Promise.all(items.map((row) => summaryOf(database, row))), nextCursor };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives an improvement loop with its rounds and proposals." })
    .input(ofOne)
    .query(async ({ ctx: { journal }, input }) =>
      readLoop(journal.database, await findLoop(journal.database, input.id)),
    ),

  resume: procedure
    .meta({ needs: "lead", reach: "project", summary: "Has a worker look at an improvement loop at once." })
    .input(ofOne)
    .mutation(async ({ ctx: { journal }, input }) => {
      await wakeLoop(journal.database, await findLoop(journal.database, input.id), false);
      return { id: input.id };
    }),

  cancel: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Cancels an improvement loop and its trials under way." })
    .input(ofOne)
    .mutation(async ({ ctx: { journal }, input }) => {
      await wakeLoop(journal.database, await findLoop(journal.database, input.id), true);
      return { id: input.id };
    }),

  skills: projectProcedure
    .meta({ needs: "viewer", summary: "Gives the skills that guide a suite's proposer, and lists their versions." })
    .input(z.object({ ...paging, suite: name }))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { database } = journal;
      const ofSuite = { projectId, suite: (await findSuite({ database, projectId }, input.suite)).name };
      const versions = await pageOf(
        input,
        (query) => database.prisma.proposerSkill.findMany({ ...query, where: { ...query.where, ...ofSuite } }),
        (row) => ({
          name: row.name,
          version: row.version,
          text: row.text,
          savedBy: row.savedBy,
          proposalId: row.proposalId,
          savedAt: row.savedAt.toISOString(),
        }),
      );
      return { current: await skillsOf(database.prisma, ofSuite), ...versions };
    }),

  saveSkill: projectProcedure
    .meta({
      needs: "lead",
      summary: `Revises or removes one of the up to ${MAX_PROPOSER_SKILLS} skills of a proposer.`,
    })
    .input(
      z.object({
        suite: name,
        name: z.string().regex(PROPOSER_SKILL_NAME, 'must be up to 40 small letters, digits and "-", a letter first'),
        text: storableText.trim().max(MAX_PROPOSER_SKILL_CHARACTERS).describe("An empty text removes the skill."),
      }),
    )
    .mutation(async ({ ctx: { settings, journal, projectId, caller }, input }) => {
      const { database } = journal;
      const { organisationId, actor } = caller;
      const ofSuite = { projectId, suite: (await findSuite({ database, projectId }, input.suite)).name };
      (await admit({ settings, database, projectId }, { author: actor })).refuseSecretsIn("The skill", input);
      const revision = { ...ofSuite, organisationId, name: input.name, text: input.text };
      await audited(database, { target: input.name, suite: input.suite }, (tx) =>
        reviseSkill(tx, { ...revision, savedBy: actor.name, proposalId: null }),
      );
      return { current: await skillsOf(database.prisma, ofSuite) };
    }),
});

export const proposalProcedures = {
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the project's proposals for its harness, newest first." })
    .input(
      z
        .object({
          ...paging,
          suite: name.optional(),
          improvementId: id.optional(),
          status: z.enum(PROPOSAL_STATUSES).optional(),
        })
        .prefault({}),
    )
    .query(({ ctx: { journal, projectId }, input }) => {
      const { suite, improvementId, status } = input;
      const filter = { projectId, improvementId, status: status ?? { not: ASKING }, improvement: { suite } };
      return pageOf(
        input,
        (query) =>
          journal.database.prisma.proposal.findMany({
            ...query,
            where: { ...query.where, ...filter },
            include: { improvement: true },
          }),
        proposalView,
      );
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a proposal with its evidence and its measurements." })
    .input(ofOne)
    .query(async ({ ctx: { journal }, input }) => proposalView(await findProposal(journal.database, input.id))),
};
