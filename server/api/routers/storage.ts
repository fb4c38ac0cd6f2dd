import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { retentionOf } from "@/server/retention/age";
import { prune } from "@/server/retention/prune";
import { procedure, router } from "../trpc";

export const storageRouter = router({
  /** It reaches every organisation's runs, so it is the operator's alone. */
  prune: procedure
    .meta({ needs: "owner", reach: "installation", summary: "Removes stored data that no run needs any more." })
    .input(z.strictObject({ olderThan: z.string().optional(), dryRun: z.boolean().default(false) }).prefault({}))
    .mutation(({ ctx: { settings, journal, caller }, input: { olderThan, dryRun }, signal }) => {
      if (caller.actor.kind !== "operator") {
        throw new BelayError("forbidden", 'Only the operator may prune. Run "belay prune" on the server.');
      }
      const stop = signal ?? new AbortController().signal;
      return prune(settings, journal.database, { retentionMs: retentionOf(settings, olderThan), dryRun, stop });
    }),
});
