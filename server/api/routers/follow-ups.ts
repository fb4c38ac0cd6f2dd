import { posix } from "node:path";
import { z } from "zod";
import { requestChanges } from "@/server/engine/review";
import { commentLine, MAX_COMMENTS, MAX_COMMENTS_CHARACTERS } from "@/server/run/follow-up";
import { givenSecrets, id, reason, reviewMs, storableText } from "../inputs";
import { procedure } from "../trpc";
import { findFinishedRun } from "../views";

const path = storableText
  .min(1)
  .max(4096)
  .transform((text) => posix.normalize(text))
  .refine((text) => !/^(\/|\.\.(\/|$))/.test(text), "must be a path in the workspace, such as src/a.ts");

const comment = z
  .strictObject({
    text: reason.transform((text) => text.replaceAll("\r\n", "\n")),
    path: path.optional(),
    line: z.int().min(1).optional(),
  })
  .refine((given) => given.line === undefined || given.path !== undefined, "a line needs a path");

const comments = z
  .array(comment)
  .min(1, "must hold at least one comment")
  .max(MAX_COMMENTS, `must be ${MAX_COMMENTS} at most`)
  .refine(
    (all) => all.map(commentLine).join("").length <= MAX_COMMENTS_CHARACTERS,
    `must be ${MAX_COMMENTS_CHARACTERS} characters at most in all`,
  );

export const followUpProcedures = {
  /** Takes the run's one review, and starts the run `followUp` from its result. */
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
