import { TRPCError } from "@trpc/server";
import { currentKey, knownKeys, rotateKey } from "@/server/signing/keyring";
import { procedure, router } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

export const keysRouter = router({
  current: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the public key that signs receipts." })
    .query(async ({ ctx: { settings, journal } }) => {
      const { id, pem } = await currentKey(settings, journal.database);
      return { id, pem };
    }),

  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists every public key that has signed receipts." })
    .input(onlyPaging)
    .query(async ({ ctx: { settings, journal }, input }) =>
      sliceOf(await knownKeys(settings, journal.database), input, ({ id }) => id),
    ),

  rotate: procedure
    .meta({ needs: "owner", reach: "installation", summary: "Replaces the key that signs receipts." })
    .mutation(async ({ ctx }) => {
      if (ctx.caller.actor.kind === "token") {
        const message =
          'Only the operator or a signed-in owner may rotate the key. Run "belay key rotate" on the server.';
        throw new TRPCError({ code: "FORBIDDEN", message });
      }
      const { current, retired } = await rotateKey(ctx.settings, ctx.journal.database);
      return { id: current.id, pem: current.pem, retiredId: retired.id };
    }),
});
