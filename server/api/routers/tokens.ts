import { z } from "zod";
import { emailAddress } from "@/server/auth/accounts";
import { projectOf } from "@/server/auth/projects";
import { createToken, isLive, revokeToken, tokensOf } from "@/server/auth/tokens";
import { BelayError } from "@/server/base/errors";
import { roleIn, ROLES, type Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import type { ApiToken } from "@/server/database/generated/client";
import { readAge } from "@/server/retention/age";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, router } from "../trpc";

export interface TokenView {
  id: string;
  name: string;
  status: "live" | "expired" | "revoked";
  /** At most. A person's token never does more than the person may today. */
  role: Role;
  /** The one project that it is for. */
  projectId: string | null;
  readOnly: boolean;
  madeBy: string | null;
  createdAt: string;
  expiresAt: string | null;
  revokedAt: string | null;
  /** To the minute. */
  lastUsedAt: string | null;
}

export const tokensRouter = router({
  create: procedure
    .meta({ needs: "viewer", summary: "Creates an API token, whose value is shown only now." })
    .input(
      // Strict, so that a misspelt limit makes no token that lacks it.
      z.strictObject({
        name: storableText.trim().min(1).max(100),
        role: z.enum(ROLES).optional(),
        project: id.trim().optional(),
        readOnly: z.boolean().optional(),
        expiresIn: z
          .string()
          .max(40)
          .describe('An age such as "90d" or "12h". By default it does not expire.')
          .optional(),
        member: emailAddress.describe("For the operator: the member whom the token counts as.").optional(),
      }),
    )
    .mutation(async ({ ctx: { journal, caller }, input: { name, project, expiresIn, ...terms } }) => {
      const { database } = journal;
      const projectId = project === undefined ? undefined : await projectOf(database, caller, project);
      const limits = { ...terms, projectId, lifetimeMs: lifetimeOf(expiresIn) };
      const { token, row } = await createToken(database, caller, oneLine(name), limits);
      return { token, ...viewOf(row) };
    }),

  list: procedure
    .meta({ needs: "viewer", summary: "Lists your tokens, or everyone's for an owner, newest first." })
    .input(z.object({ ...paging, status: z.enum(["live", "all"]).default("live") }).prefault({}))
    .query(({ ctx: { journal, caller }, input }) => {
      const AND = [tokensOf(caller), input.status === "live" ? isLive() : {}];
      const { apiToken } = journal.database.prisma;
      return pageOf(input, (query) => apiToken.findMany({ ...query, where: { ...query.where, AND } }), viewOf);
    }),

  revoke: procedure
    .meta({ needs: "viewer", summary: "Revokes a token, and the tokens that it made." })
    .input(z.object({ id }))
    .mutation(async ({ ctx, input }) => ({ revoked: await revokeToken(ctx.journal.database, ctx.caller, input.id) })),
});

function lifetimeOf(text: string | undefined): number | undefined {
  if (text === undefined || text.trim().toLowerCase() === "never") return undefined;
  const ms = readAge(text);
  if (ms) return ms;
  const fix = 'Write a whole number and one of s, min, h, d, w and y, such as 90d, or "never".';
  throw new BelayError("bad_input", `"${oneLine(text)}" is not a lifetime of up to 100y. ${fix}`);
}

function viewOf(row: ApiToken): TokenView {
  const { name, projectId, readOnly, madeBy, expiresAt, revokedAt } = row;
  return {
    id: row.id,
    name,
    status: revokedAt ? "revoked" : expiresAt && expiresAt <= new Date() ? "expired" : "live",
    role: roleIn(row),
    projectId,
    readOnly,
    madeBy,
    createdAt: row.createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString() ?? null,
    revokedAt: revokedAt?.toISOString() ?? null,
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
  };
}
