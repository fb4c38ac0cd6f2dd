import { z } from "zod";
import type { AuditEntry } from "@/server/database/generated/client";
import type { Actor } from "@/server/run/records";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, router } from "../trpc";

export interface AuditView {
  id: string;
  at: string;
  /** The procedure, such as `secrets.set`. */
  action: string;
  actor: Actor;
  /** Where the request came from. Null for a command that worked without a server. */
  address: string | null;
  projectId: string | null;
  /** The id or name of what was acted on. */
  target: string | null;
  detail: Record<string, string | number | boolean | null>;
}

const filters = z.object({
  ...paging,
  action: z
    .string()
    .regex(/^[a-z]{1,40}(\.[a-z]{1,40}){0,2}$/i, 'must be an action such as "secrets.set", or its group, "secrets"')
    .optional(),
  actor: id
    .describe("The id of a person, which takes in their tokens, or of a token that the operator made.")
    .optional(),
  target: storableText.min(1).max(1000).optional(),
});

export const auditRouter = router({
  list: procedure
    .meta({ needs: "lead", summary: "Lists who changed what, newest first." })
    .input(filters.prefault({}))
    .query(({ ctx, input: { action, actor, target, ...page } }) => {
      const isGroup = action !== undefined && !action.includes(".");
      const filter = { action: isGroup ? { startsWith: `${action}.` } : action, partyId: actor, target };
      const { auditEntry } = ctx.journal.database.prisma;
      return pageOf(page, (query) => auditEntry.findMany({ ...query, where: { ...query.where, ...filter } }), viewOf);
    }),
});

function viewOf(row: AuditEntry): AuditView {
  const { action, address, projectId, target } = row;
  const [actor, detail] = [JSON.parse(row.actor) as Actor, JSON.parse(row.detail) as AuditView["detail"]];
  return { id: row.id, at: row.at.toISOString(), action, actor, address, projectId, target, detail };
}
