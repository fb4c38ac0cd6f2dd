import { z } from "zod";
import { emailAddress } from "@/server/auth/accounts";
import { createOrganisation, organisationsOf, switchOrganisation } from "@/server/auth/organisations";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import { id, storableText } from "../inputs";
import { procedure, router } from "../trpc";
import { withLink } from "./invitations";

const name = storableText.trim().min(1, "must not be empty").max(60, "must be 60 characters at most");

export const organisationsRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the organisations that you belong to." })
    .query(async ({ ctx }) => ({ items: await organisationsOf(ctx.journal.database, ctx.caller) })),

  /** Every organisation uses the server's model keys and workers, so not just anyone may add one. */
  create: procedure
    .meta({ needs: "owner", reach: "installation", summary: "Creates an organisation with a default project." })
    .input(z.object({ name, owner: emailAddress.describe("Invites its first owner, in your place.").optional() }))
    .mutation(async ({ ctx, input }) => {
      const shown = oneLine(input.name);
      const { invited, ...made } = await createOrganisation(ctx.journal.database, ctx.caller, shown, input.owner);
      return { ...made, name: shown, invitation: invited ? withLink(invited) : null };
    }),

  rename: procedure
    .meta({ needs: "owner", summary: "Renames the organisation." })
    .input(z.object({ name }))
    .mutation(({ ctx: { journal, caller }, input }) => {
      const [where, data] = [{ id: caller.organisationId }, { name: oneLine(input.name) }];
      return audited(journal.database, { target: where.id, ...data }, (tx) =>
        tx.organisation.update({ where, data, select: { id: true, name: true } }),
      );
    }),

  switch: procedure
    .meta({ needs: "viewer", summary: "Moves this sign-in to another of your organisations." })
    .input(z.object({ id }))
    .mutation(({ ctx, input }) => switchOrganisation(ctx.journal.database, ctx.caller, input.id)),
});
