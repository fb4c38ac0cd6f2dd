import { isAbsolute, resolve } from "node:path";
import { z } from "zod";
import { startAttestation } from "@/server/engine/attest";
import { givenParameters, givenSecrets, storableText } from "../inputs";
import { projectProcedure, router } from "../trpc";

const absolutePath = storableText
  .max(4096)
  .refine(isAbsolute, "must be an absolute path")
  .transform((path) => resolve(path));
const gitRef = storableText.max(1024).regex(/^[^-\p{Cc}]\P{Cc}*$/u, "must name a branch, a tag or a commit");

export const attestationsRouter = router({
  /** Paths are the server's. When the base commit has `file`, that version takes the place of `contract`. */
  start: projectProcedure
    .meta({ needs: "author", summary: "Starts a run that verifies work done elsewhere." })
    .input(
      z
        .object({
          contract: storableText.optional(),
          file: absolutePath.optional(),
          ref: gitRef,
          base: gitRef.optional(),
          targetBranch: gitRef.optional(),
          workingDirectory: absolutePath.optional(),
          secrets: givenSecrets.optional(),
          parameters: givenParameters.optional(),
        })
        .refine(({ contract, file }) => (contract ?? file) !== undefined, "needs a contract or a file"),
    )
    .mutation(async ({ ctx: { settings, journal, caller, projectId }, input: { contract, ...options } }) =>
      startAttestation(settings, journal, {
        ...options,
        contractText: contract,
        organisationId: caller.organisationId,
        projectId,
        author: caller.actor,
      }),
    ),
});
