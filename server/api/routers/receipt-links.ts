import { z } from "zod";
import { createLink, revokeLink, type NewLink } from "@/server/auth/receipt-links";
import { audited } from "@/server/database/audit";
import type { ReceiptLink } from "@/server/database/generated/client";
import { SHARED_PAGE } from "@/server/receipt/shared";
import { id, pageOf, paging } from "../inputs";
import { procedure } from "../trpc";
import { findFinishedRun, findRun } from "../views";

export interface LinkView {
  id: string;
  state: "live" | "expired" | "revoked";
  createdBy: string;
  createdAt: string;
  expiresAt: string | null;
  revokedAt: string | null;
}

const MAX_SECONDS = 10 * 365 * 86_400;
const ofRun = z.object({ runId: id });
const lifetime = z.int().min(1).max(MAX_SECONDS, `must be ${MAX_SECONDS} (10 years) at most`);

export const receiptLinkProcedures = {
  // Strict, so that a misspelt expiry makes no link that lasts for ever.
  share: procedure
    .meta({
      needs: "reviewer",
      reach: "project",
      summary: "Makes a read-only link to one receipt, which needs no sign-in.",
    })
    .input(z.strictObject({ runId: id, expiresInSeconds: lifetime.optional() }))
    .mutation(async ({ ctx, input: { runId, expiresInSeconds } }) => {
      await findFinishedRun(ctx, runId);
      const expiresAt = expiresInSeconds === undefined ? null : new Date(Date.now() + expiresInSeconds * 1000);
      const { link, token } = await audited<NewLink>(
        ctx.journal.database,
        (made) => ({ target: runId, link: made.link.id, expiresAt: expiresAt?.toISOString() ?? null }),
        (tx) => createLink(tx, { runId, createdBy: ctx.caller.actor.name, expiresAt }),
      );
      return { ...viewOf(link), token, path: `${SHARED_PAGE}#${token}` };
    }),

  links: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the read-only links to a receipt, newest first." })
    .input(ofRun.extend(paging))
    .query(async ({ ctx, input }) => {
      const { id: runId } = await findRun(ctx, input.runId);
      const { receiptLink } = ctx.journal.database.prisma;
      return pageOf(input, (query) => receiptLink.findMany({ ...query, where: { ...query.where, runId } }), viewOf);
    }),

  revokeLink: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Ends a read-only link at once." })
    .input(ofRun.extend({ id }))
    .mutation(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      const subject = { target: input.runId, link: input.id };
      return viewOf(await audited(ctx.journal.database, subject, (tx) => revokeLink(tx, input.runId, input.id)));
    }),
};

function viewOf({ createdBy, createdAt, expiresAt, revokedAt, ...link }: ReceiptLink): LinkView {
  return {
    id: link.id,
    state: revokedAt ? "revoked" : expiresAt && expiresAt <= new Date() ? "expired" : "live",
    createdBy,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    revokedAt: revokedAt?.toISOString() ?? null,
  };
}
