import { z } from "zod";
import { emailAddress } from "@/server/auth/accounts";
import { invite, withdrawInvitation, type Invited } from "@/server/auth/invitations";
import { roleIn, ROLES, type Role } from "@/server/base/roles";
import type { Invitation } from "@/server/database/generated/client";
import { idOrEmail, pageOf, paging } from "../inputs";
import { procedure, router } from "../trpc";

export interface InvitationView {
  id: string;
  email: string;
  role: Role;
  invitedBy: string;
  expiresAt: string;
  expired: boolean;
}

export interface NewInvitation extends InvitationView {
  /** The link, after the dashboard's address. It is shown only now. */
  path: string;
}

export const invitationsRouter = router({
  list: procedure
    .meta({ needs: "owner", summary: "Lists the invitations that nobody has accepted, newest first." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx, input }) =>
      pageOf(input, (query) => ctx.journal.database.prisma.invitation.findMany(query), viewOf),
    ),

  create: procedure
    .meta({ needs: "owner", summary: "Invites an e-mail address with a role, and gives the link to pass on." })
    .input(z.object({ email: emailAddress, role: z.enum(ROLES) }))
    .mutation(async ({ ctx: { journal, caller }, input }) =>
      withLink(await invite(journal.database, { ...input, organisationId: caller.organisationId, by: caller.actor })),
    ),

  withdraw: procedure
    .meta({ needs: "owner", summary: "Withdraws an invitation, which ends its link." })
    .input(z.object({ id: idOrEmail }))
    .mutation(async ({ ctx: { journal, caller }, input }) =>
      viewOf(await withdrawInvitation(journal.database, caller.organisationId, input.id)),
    ),
});

export function withLink({ row, secret }: Invited): NewInvitation {
  return { ...viewOf(row), path: `/join?token=${secret}` };
}

function viewOf(row: Invitation): InvitationView {
  const { id, email, invitedBy, expiresAt } = row;
  return {
    id,
    email,
    role: roleIn(row),
    invitedBy,
    expiresAt: expiresAt.toISOString(),
    expired: expiresAt <= new Date(),
  };
}
