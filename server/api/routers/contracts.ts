import { z } from "zod";
import { contractFiles, uploadOf } from "../contract-files";
import { tryContract } from "@/server/engine/try-contract";
import { readHasCap } from "@/server/journal/caps";
import { pricedReportOn } from "@/server/models/price-report";
import { givenSecrets, storableText } from "../inputs";
import { projectProcedure, router } from "../trpc";

export const contractsRouter = router({
  /** A mutation only because a contract is too long for a URL. It stores nothing. */
  check: projectProcedure
    .input(z.object({ contract: z.string() }))
    .mutation(async ({ ctx, input }) =>
      pricedReportOn(input.contract, ctx.settings, await readHasCap(ctx.journal.database.prisma, ctx.projectId)),
    ),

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
