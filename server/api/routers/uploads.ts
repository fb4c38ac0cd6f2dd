import { z } from "zod";
import { fingerprintOf } from "@/server/workspace/fingerprint";
import { rootsFor } from "@/server/workspace/roots";
import { directory } from "../inputs";
import { procedure, router } from "../trpc";

const MAX_PATHS = 200;

export const uploadsRouter = router({
  /** False when this server may read those very files. A mutation only because the paths are too long for a URL. */
  needed: procedure
    .meta({
      needs: "author",
      reach: "project",
      changesNothing: true,
      summary: "Says whether files must be uploaded for the server to read them.",
    })
    .input(z.object({ paths: z.array(z.object({ path: directory, fingerprint: z.string().max(100) })).max(MAX_PATHS) }))
    .mutation(async ({ ctx, input }) => {
      const roots = await rootsFor(ctx.settings, ctx.caller.actor);
      for (const { path, fingerprint } of input.paths) {
        if (!(await roots.has(path)) || (await fingerprintOf(path)) !== fingerprint) return { needed: true };
      }
      return { needed: false };
    }),
});
