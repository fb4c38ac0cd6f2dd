import { z } from "zod";
import { MAX_HOSTS } from "@/server/secrets/limits";
import { listSecrets, removeSecret, setSecret, type SecretStore } from "@/server/secrets/store";
import { secretName } from "../inputs";
import { projectProcedure, router, type ProjectContext } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

function storeOf({ settings, journal: { database }, projectId }: ProjectContext): SecretStore {
  return { settings, database, projectId };
}

/** No procedure gives a value back. */
export const secretsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the names and hosts of a project's secrets." })
    .input(onlyPaging)
    .query(async ({ ctx, input }) => sliceOf(await listSecrets(storeOf(ctx)), input, ({ name }) => name)),

  /** Hosts change only together with the value, or anyone could point a secret at a host of their own. */
  set: projectProcedure
    .meta({ needs: "lead", summary: "Stores a secret." })
    .input(
      z.object({
        name: secretName,
        value: z.string("is needed, also to change only the hosts"),
        hosts: z.array(z.string().max(300)).max(MAX_HOSTS, `must be ${MAX_HOSTS} at most`).default([]),
      }),
    )
    .mutation(async ({ ctx, input }) => setSecret(storeOf(ctx), input, ctx.caller.actor)),

  remove: projectProcedure
    .meta({ needs: "lead", summary: "Removes a secret." })
    .input(z.object({ name: secretName }))
    .mutation(async ({ ctx, input }) => {
      await removeSecret(storeOf(ctx), input.name);
      return { name: input.name };
    }),
});
