import { z } from "zod";
import { defaultProjectOf } from "@/server/auth/caller";
import { MAX_HOSTS } from "@/server/secrets/limits";
import { listSecrets, removeSecret, setSecret, type SecretStore } from "@/server/secrets/store";
import { secretName } from "../inputs";
import { procedure, router, type Context } from "../trpc";

async function storeOf({ settings, journal: { database }, caller }: Context): Promise<SecretStore> {
  return { settings, database, projectId: await defaultProjectOf(database, caller) };
}

/** No procedure gives a value back. */
export const secretsRouter = router({
  list: procedure.query(async ({ ctx }) => ({ items: await listSecrets(await storeOf(ctx)) })),

  /** Hosts change only together with the value, or anyone could point a secret at a host of their own. */
  set: procedure
    .input(
      z.object({
        name: secretName,
        value: z.string("is needed, also to change only the hosts"),
        hosts: z.array(z.string().max(300)).max(MAX_HOSTS, `must be ${MAX_HOSTS} at most`).default([]),
      }),
    )
    .mutation(async ({ ctx, input }) => setSecret(await storeOf(ctx), input, ctx.caller.actor)),

  remove: procedure.input(z.object({ name: secretName })).mutation(async ({ ctx, input }) => {
    await removeSecret(await storeOf(ctx), input.name);
    return { name: input.name };
  }),
});
