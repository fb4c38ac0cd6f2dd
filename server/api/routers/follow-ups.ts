import { z } from "zod";
import { requestChanges } from "@/server/engine/request-changes";
import { commentLine, MAX_COMMENTS, MAX_COMMENTS_CHARACTERS } from "@/server/run/follow-up";
import { commentFields, isPlaced, LINE_NEEDS_PATH } from "../comment-inputs";
import { givenSecrets, id, reviewMs } from "../inputs";
import { procedure } from "../trpc";
import { findFinishedRun } from "../views";

const comment = z.strictObject(commentFields).refine(isPlaced, LINE_NEEDS_PATH);

const comments = z
  .array(comment)
  .max(MAX_COMMENTS, `must be ${MAX_COMMENTS} at most`)
  .refine(
    (all) => all.map(commentLine).join("").length <= MAX_COMMENTS_CHARACTERS,
    `must be ${MAX_COMMENTS_CHARACTERS} characters at most in all`,
  )
  .default([]);

export const followUpProcedures = {
  /** Takes the run's one review, and starts the run `followUp` from its result. The stored comments are added to `comments`. */
  requestChanges: procedure
    .meta({
      needs: "reviewer",
      reach: "project",
      summary: "Sends a result back with comments, and starts its follow-up.",
    })
    .input(z.strictObject({ runId: id, comments, activeMs: reviewMs.optional(), secrets: givenSecrets.optional() }))
    .mutation(async ({ ctx, input: { secrets, ...request } }) => {
      await findFinishedRun(ctx, request.runId);
      return requestChanges(ctx.settings, ctx.journal, { ...request, by: ctx.caller.actor }, secrets);
    }),
};
