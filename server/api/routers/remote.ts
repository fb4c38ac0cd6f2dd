import { z } from "zod";
import { issueRunToken } from "@/server/auth/run-tokens";
import { BelayError } from "@/server/base/errors";
import { readEvents } from "@/server/journal/read";
import { fold } from "@/server/run/fold";
import { kindOf } from "@/server/run/outside";
import { MCP_PATH } from "@/server/run/remote";
import { id } from "../inputs";
import { procedure } from "../trpc";
import { findRun } from "../views";

export const remoteProcedures = {
  /** A token for the run's remote agent, which ends the one before. With `replace: false`, null if there is one. */
  connect: procedure
    .meta({ needs: "author", reach: "project", summary: "Issues the token for a run's remote agent." })
    .input(z.object({ runId: id, replace: z.boolean().default(true) }))
    .mutation(async ({ ctx, input: { runId, replace } }) => {
      await findRun(ctx, runId);
      const [created] = await readEvents(ctx.journal, runId, { seq: 0 });
      if (!created || kindOf(fold(undefined, created)) !== "remote") {
        throw new BelayError(
          "conflict",
          `${runId} takes no remote agent. Its contract needs "agent: { remote: true }".`,
        );
      }
      return { runId, path: MCP_PATH, token: await issueRunToken(ctx.journal, runId, ctx.caller.actor, replace) };
    }),
};
