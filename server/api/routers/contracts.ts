import { z } from "zod";
import { contractFiles, uploadOf } from "../contract-files";
import { propose } from "@/server/engine/propose";
import { tryContract } from "@/server/engine/try-contract";
import { readHasCap } from "@/server/journal/caps";
import { pricedReportOn } from "@/server/models/price-report";
import { givenSecrets, storableText } from "../inputs";
import { projectProcedure, router } from "../trpc";
import { proposedContract } from "@/server/project/proposal";

export const contractsRouter = router({
  /** A mutation only because a contract is too long for a URL. It stores nothing. */
  check: projectProcedure
    .input(z.object({ contract: z.string() }))
    .mutation(async ({ ctx, input }) =>
      pricedReportOn(input.contract, ctx.settings, await readHasCap(ctx.journal.database.prisma, ctx.projectId)),
    ),

  /** Finds the set-up and checks of `source`, runs them once, and gives a contract with them. Closing the request ends it. */
  propose: projectProcedure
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
    .input(
      z.object({
        contract: storableText,
        ...contractFiles,
        secrets: givenSecrets.optional(),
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
});
