import { z } from "zod";
import { removeMember, setRole, type MemberRow } from "@/server/auth/members";
import { BelayError } from "@/server/base/errors";
import { roleIn, ROLES, type Role } from "@/server/base/roles";
import { idOrEmail, pageOf, paging } from "../inputs";
import { procedure, router } from "../trpc";

export interface MemberView {
  id: string;
  /** The person's id in journals and in the audit log. */
  userId: string;
  name: string;
  email: string;
  role: Role;
  joinedAt: string;
}

export const membersRouter = router({
  list: procedure
    .meta({ needs: "viewer", summary: "Lists the organisation's members, newest first." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx, input }) =>
      pageOf(
        input,
        (query) => ctx.journal.database.prisma.member.findMany({ ...query, include: { user: true } }),
        viewOf,
      ),
    ),

  setRole: procedure
    .meta({ needs: "owner", summary: "Changes a member's role." })
    .input(z.object({ id: idOrEmail, role: z.enum(ROLES) }))
    .mutation(async ({ ctx: { journal, caller }, input }) =>
      viewOf(await setRole(journal.database, caller.organisationId, input.id, input.role)),
    ),

  remove: procedure
    .meta({ needs: "owner", summary: "Removes a member, and revokes their tokens." })
    .input(z.object({ id: idOrEmail }))
    .mutation(async ({ ctx: { journal, caller }, input }) =>
      viewOf(await removeMember(journal.database, caller.organisationId, input.id)),
    ),

  leave: procedure
    .meta({ needs: "viewer", summary: "Removes the signed-in person from the organisation." })
    .mutation(async ({ ctx: { journal, caller } }) => {
      if (caller.actor.kind !== "person") {
        throw new BelayError("forbidden", "Only a signed-in person can leave. Sign in to the dashboard.");
      }
      return viewOf(await removeMember(journal.database, caller.organisationId, caller.actor.id));
    }),
});

function viewOf(row: MemberRow): MemberView {
  const { userId, user, createdAt } = row;
  return {
    id: row.id,
    userId,
    name: user.name,
    email: user.email,
    role: roleIn(row),
    joinedAt: createdAt.toISOString(),
  };
}
