import { createTwoFilesPatch } from "diff";
import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { draftContract } from "@/server/drafting/draft";
import { propose } from "@/server/engine/propose";
import { nameOf, validContract } from "@/server/engine/start";
import { tryContract } from "@/server/engine/try-contract";
import { checkWorkflow, type WorkflowReport } from "@/server/engine/workflow/report";
import { shelvesOf } from "@/server/engine/workflow/shelves";
import { readHasCap } from "@/server/journal/caps";
import { findContract, listContracts, listVersions, saveContract } from "@/server/journal/contracts";
import { pricedReportOn, type PricedReport } from "@/server/models/price-report";
import { proposedContract } from "@/server/project/proposal";
import { admit } from "@/server/secrets/admit";
import { isWorkflow } from "@/server/workflow/parse";
import { contractFiles, stageFiles, uploadOf } from "../contract-files";
import { directory, givenParameters, givenSecrets, pageAt, paging, storableText, version } from "../inputs";
import { projectProcedure, router } from "../trpc";

const MAX_ANSWERS = 50;
/** Beyond this, a diff takes seconds to find and nobody reads it. */
const MAX_DIFF_LINES = 2000;

const words = (most: number): z.ZodString =>
  storableText.trim().min(1, "must not be empty").max(most, `must be ${most} characters at most`);
const name = words(1000);

export const contractsRouter = router({
  /** A mutation only because a contract is too long for a URL. It stores nothing. */
  check: projectProcedure
    .meta({
      needs: "viewer",
      changesNothing: true,
      summary: "Validates a contract or a workflow, and says how each clause is held.",
    })
    .input(z.object({ contract: z.string(), stageFiles, directory: directory.optional() }))
    .mutation(async ({ ctx, input }): Promise<PricedReport & Partial<WorkflowReport>> => {
      const { settings, journal, projectId, caller } = ctx;
      const isCapped = await readHasCap(journal.database.prisma, projectId);
      const priced = (text: string): Promise<PricedReport> => pricedReportOn(text, settings, isCapped, caller.actor);
      if (!isWorkflow(input.contract)) return priced(input.contract);
      // With no roots it reads no file of the server, since a viewer may ask.
      return checkWorkflow(input.contract, shelvesOf(journal, { ...input, projectId }, undefined), priced);
    }),

  /** Finds the set-up and checks of `source`, runs them once, and gives a contract with them. Closing the request ends it. */
  propose: projectProcedure
    .meta({ needs: "author", summary: "Proposes a contract from a repository's own set-up and checks." })
    .input(z.object({ source: storableText.trim().min(1).max(4096), ...contractFiles }))
    .mutation(async ({ ctx, input: { source, directory, upload }, signal }) => {
      const { settings, journal, caller, projectId } = ctx;
      const who = { organisationId: caller.organisationId, projectId, author: caller.actor };
      const files = { source, directory, upload: await uploadOf(ctx, upload) };
      const proposal = await propose(settings, journal, { ...who, ...files, signal });
      return { ...proposal, contract: proposedContract(proposal) };
    }),

  /** Runs set-up and the checks on the untouched base. Closing the request ends it. */
  try: projectProcedure
    .meta({ needs: "author", summary: "Runs a contract's set-up and checks on the untouched base." })
    .input(
      z.object({
        contract: storableText,
        ...contractFiles,
        secrets: givenSecrets.optional(),
        parameters: givenParameters.optional(),
        timeoutMs: z.int().min(1).optional(),
      }),
    )
    .mutation(async ({ ctx, input: { contract, upload, ...options }, signal }) =>
      tryContract(ctx.settings, ctx.journal, {
        ...options,
        upload: await uploadOf(ctx, upload),
        organisationId: ctx.caller.organisationId,
        projectId: ctx.projectId,
        author: ctx.caller.actor,
        contractText: contract,
        signal,
      }),
    ),

  /** Has a model draft a contract, or revise `contract`. It runs nothing. Closing the request ends it. */
  draft: projectProcedure
    .meta({ needs: "author", summary: "Has a model draft or revise a contract." })
    .input(
      z.object({
        request: words(8000),
        contract: storableText.optional(),
        answers: z
          .array(z.object({ question: words(500).optional(), answer: words(4000) }))
          .max(MAX_ANSWERS)
          .optional(),
        source: words(4096).optional(),
        ...contractFiles,
        model: words(4096).optional(),
        usd: z.number().positive().optional(),
      }),
    )
    .mutation(async ({ ctx, input, signal }) => {
      const { settings, journal, caller, projectId } = ctx;
      const upload = await uploadOf(ctx, input.upload);
      const who = { organisationId: caller.organisationId, projectId, author: caller.actor };
      return draftContract(settings, journal, { ...input, ...who, upload, signal });
    }),

  /** Stores a version under the contract's name, and runs nothing. */
  save: projectProcedure
    .meta({ needs: "author", summary: "Stores a version of a contract without running it." })
    .input(z.object({ contract: storableText, directory: directory.optional(), secrets: givenSecrets.optional() }))
    .mutation(async ({ ctx: { settings, journal, caller, projectId }, input }) => {
      const store = { settings, database: journal.database, projectId };
      const { refuseSecretsIn } = await admit(store, { author: caller.actor, secrets: input.secrets });
      // As text before it is parsed, since a problem quotes it, and as data, since YAML has escapes.
      refuseSecretsIn("The contract", input.contract);
      const contract = validContract(input.contract);
      refuseSecretsIn("The contract", contract);
      return saveContract(journal, {
        projectId,
        name: nameOf(contract),
        text: input.contract,
        directory: input.directory,
      });
    }),

  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's contracts." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx, input }) => pageAt(input, (page) => listContracts(ctx.journal, ctx.projectId, page))),

  versions: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the versions of a contract." })
    .input(z.object({ name, ...paging }))
    .query(({ ctx, input }) => pageAt(input, (page) => listVersions(ctx.journal, ctx.projectId, input.name, page))),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one version of a contract." })
    .input(z.object({ name, version: version.optional() }))
    .query(({ ctx, input }) => findContract(ctx.journal, ctx.projectId, input.name, input.version)),

  /** By default, the newest against the one before it. Version 0 is the empty text. */
  diff: projectProcedure
    .meta({ needs: "viewer", summary: "Compares two versions of a contract." })
    .input(z.object({ name, from: version.or(z.literal(0)).optional(), to: version.optional() }))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { text: after, version: to } = await findContract(journal, projectId, input.name, input.to);
      const from = input.from ?? to - 1;
      const before = from === 0 ? "" : (await findContract(journal, projectId, input.name, from)).text;
      const options = { maxEditLength: MAX_DIFF_LINES, stripTrailingCr: true };
      const patch = createTwoFilesPatch(
        `version ${from}`,
        `version ${to}`,
        before,
        after,
        undefined,
        undefined,
        options,
      );
      if (patch !== undefined) return { name: input.name, from, to, patch: patch.replace(/^=+\n/, "") };
      throw new BelayError("bad_input", `These versions differ in over ${MAX_DIFF_LINES} lines. Read each by itself.`);
    }),
});
