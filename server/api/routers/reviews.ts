import { z } from "zod";
import { unscoped } from "@/server/auth/scope";
import { holds } from "@/server/base/roles";
import { audit } from "@/server/database/audit";
import type { StoredComment } from "@/server/database/generated/client";
import { addComment, changeComments, deleteComment, editComment, personOf } from "@/server/engine/review-comments";
import { reportVisit, reviewTimeOf } from "@/server/journal/review-time";
import { SIDES, type Side } from "@/server/run/stored-comments";
import { commentFields, isPlaced, LINE_NEEDS_PATH } from "../comment-inputs";
import { id, reviewMs, storableText } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { withoutTypedSecrets } from "../typed-text";
import { findFinishedRun, findRun } from "../views";

export interface CommentView {
  id: string;
  text: string;
  path: string | null;
  line: number | null;
  side: Side;
  /** The result that it was written on. */
  tree: string;
  by: string;
  /** The caller wrote it. */
  mine: boolean;
  createdAt: string;
  editedAt: string | null;
}

const ofRun = z.object({ runId: id });
const text = storableText.pipe(commentFields.text);

export const reviewsRouter = router({
  // There are 100 at most, so they are one page.
  comments: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the comments on a result, oldest first." })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      const where = { runId: (await findRun(ctx, input.runId)).id };
      const rows = await ctx.journal.database.prisma.storedComment.findMany({ where, orderBy: { number: "asc" } });
      return { items: rows.map((row) => viewOf(ctx, row)) };
    }),

  comment: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Comments on a result, on one of its files or on a line." })
    .input(
      ofRun
        .extend({ ...commentFields, text, line: z.int32().min(1).optional(), side: z.enum(SIDES).default("new") })
        .refine(isPlaced, LINE_NEEDS_PATH),
    )
    .mutation(async ({ ctx, input: { runId, path, line, side, ...typed } }) => {
      await findFinishedRun(ctx, runId);
      const comment = { path, line, side, text: await withoutSecrets(ctx, runId, typed.text) };
      return changeComments(ctx.journal, runId, async (tx, tree) => {
        const added = await addComment(tx, { runId, tree }, ctx.caller.actor, comment);
        await audit(ctx.journal.database, tx, { target: runId, comment: added.id });
        return viewOf(ctx, added);
      });
    }),

  editComment: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Changes the text of one's own comment." })
    .input(ofRun.extend({ id, text }))
    .mutation(async ({ ctx, input: { runId, ...typed } }) => {
      await findFinishedRun(ctx, runId);
      const edit = { id: typed.id, text: await withoutSecrets(ctx, runId, typed.text) };
      return changeComments(ctx.journal, runId, async (tx, tree) => {
        const edited = await editComment(tx, { runId, tree }, ctx.caller.actor, edit);
        await audit(ctx.journal.database, tx, { target: runId, comment: edited.id });
        return viewOf(ctx, edited);
      });
    }),

  deleteComment: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Deletes one's own comment or, as a lead, anyone's." })
    .input(ofRun.extend({ id }))
    .mutation(async ({ ctx, input }) => {
      await findFinishedRun(ctx, input.runId);
      await changeComments(ctx.journal, input.runId, async (tx) => {
        await deleteComment(tx, input.runId, input.id, holds(ctx.caller.role, "lead") ? undefined : ctx.caller.actor);
        await audit(ctx.journal.database, tx, { target: input.runId, comment: input.id });
      });
      return { id: input.id };
    }),

  time: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Gives the active time that the receipt's page has measured so far.",
    })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      return { activeMs: (await reviewTimeOf(ctx.journal.database, input.runId)) ?? null };
    }),

  reportTime: procedure
    .meta({
      needs: "reviewer",
      reach: "project",
      unaudited: true,
      summary: "Reports the active time of one visit to a receipt, as a running total.",
    })
    .input(ofRun.extend({ visit: id, activeMs: reviewMs }))
    .mutation(async ({ ctx, input }) => {
      const { database } = ctx.journal;
      await findFinishedRun(ctx, input.runId);
      await reportVisit(database, { ...input, personId: personOf(ctx.caller.actor) });
      return { activeMs: (await reviewTimeOf(database, input.runId)) ?? null };
    }),
});

async function withoutSecrets({ settings, journal, caller }: Context, runId: string, message: string): Promise<string> {
  const typed = await withoutTypedSecrets(
    { settings, database: unscoped(journal.database), caller },
    { runId, message },
  );
  return (typed as { message: string }).message;
}

function viewOf({ caller }: Context, row: StoredComment): CommentView {
  return {
    id: row.id,
    text: row.text,
    path: row.path,
    line: row.line,
    side: row.side as Side,
    tree: row.tree,
    by: row.authorName,
    mine: row.authorId === personOf(caller.actor),
    createdAt: row.createdAt.toISOString(),
    editedAt: row.editedAt?.toISOString() ?? null,
  };
}
