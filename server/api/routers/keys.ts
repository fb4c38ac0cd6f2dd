import { TRPCError } from "@trpc/server";
import { HOME_ORGANISATION } from "@/server/auth/caller";
import { currentKey, knownKeys, rotateKey } from "@/server/signing/keyring";
import { procedure, router, type Context } from "../trpc";

export const keysRouter = router({
  current: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the public key that signs receipts." })
    .query(async ({ ctx: { settings, journal } }) => {
      const { id, pem } = await currentKey(settings, journal.database);
      return { id, pem };
    }),

  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists every public key that has signed receipts." })
    .query(async ({ ctx: { settings, journal } }) => ({
      items: await knownKeys(settings, journal.database),
    })),

  rotate: procedure
    .meta({ needs: "owner", reach: "installation", summary: "Replaces the key that signs receipts." })
    .mutation(async ({ ctx }) => {
      if (!(await ownsInstallation(ctx))) {
        const message =
          'Only the operator or a signed-in owner may rotate the key. Run "belay key rotate" on the server.';
        throw new TRPCError({ code: "FORBIDDEN", message });
      }
      const { current, retired } = await rotateKey(ctx.settings, ctx.journal.database);
      return { id: current.id, pem: current.pem, retiredId: retired.id };
    }),
});

/** One key signs for every organisation, so owning another one is not enough. */
async function ownsInstallation({ journal, caller: { actor } }: Context): Promise<boolean> {
  if (actor.kind !== "person") return actor.kind === "operator";
  const where = { userId: actor.id, organisationId: HOME_ORGANISATION, role: "owner" };
  return (await journal.database.prisma.member.count({ where })) > 0;
}
