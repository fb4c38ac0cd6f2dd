import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { readModel } from "@/server/contract/names";
import { MAX_COUNT, readCount, readMinutes, readUsd, readWholeNumber } from "@/server/contract/quantities";
import { scalar, type Refusal } from "@/server/contract/scalar";
import { compare } from "@/server/engine/compare";
import { forkRun } from "@/server/engine/fork";
import { raiseBudget } from "@/server/engine/raise";
import { messageRun, pauseRun } from "@/server/journal/control";
import { toFamily } from "@/server/journal/family";
import { historyOf } from "@/server/journal/history";
import { forkPointAt, type ForkPoint } from "@/server/receipt/fork-points";
import { MAX_MESSAGE_CHARACTERS } from "@/server/run/control";
import { directory, givenSecrets, harnessVersion, id, pageOf, paging, reason, storableText } from "../inputs";
import { procedure } from "../trpc";
import { findRun, runListItem } from "../views";
import { optionalPaging, sliceOf } from "../whole-lists";

const ofRun = z.object({ runId: id });

/** A number, or text as a contract may write it, such as "$5" or "1h30m". */
function amount(read: (text: string) => number | Refusal): z.ZodOptional<z.ZodType<number, string | number>> {
  return z
    .union([z.string().max(100), z.number()])
    .transform(String)
    .pipe(scalar(read))
    .optional();
}

const raise = z.strictObject({
  runId: id,
  attempts: amount(readCount),
  turns: amount(readCount),
  minutes: amount(readMinutes),
  usd: amount(readUsd),
  stalledAttempts: amount(readCount),
  deletedFiles: amount((text) => readWholeNumber(text, MAX_COUNT)),
});

const message = z
  .string()
  .transform((text) => text.replaceAll("\r\n", "\n").trim())
  .pipe(
    z
      .string()
      .min(1, "must not be empty")
      .max(MAX_MESSAGE_CHARACTERS, `must be ${MAX_MESSAGE_CHARACTERS} characters at most`),
  );

/** The procedures of `runs` that steer a run, fork it and compare it. */
export const controlProcedures = {
  /** Takes effect after the step in hand. `runs.resume` lifts it. */
  pause: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Pauses a run after the step in hand." })
    .input(ofRun.extend({ reason: reason.optional() }))
    .mutation(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      await toFamily(ctx.journal, input.runId, (runId) => pauseRun(ctx.journal, runId, ctx.caller.actor, input.reason));
      return { runId: input.runId };
    }),

  message: procedure
    .meta({ needs: "author", reach: "project", summary: "Sends a message to a run's agent." })
    .input(ofRun.extend({ message }))
    .mutation(async ({ ctx, input }) => {
      const { runId, model, agent, bestOf } = runListItem(await findRun(ctx, input.runId));
      if (!model && !agent && !bestOf) throw new BelayError("conflict", `${runId} has no agent to read a message.`);
      await toFamily(ctx.journal, runId, (each) => messageRun(ctx.journal, each, ctx.caller.actor, input.message));
      return { runId };
    }),

  /** Each value is the new total. */
  raise: procedure
    .meta({
      needs: "author",
      reach: "project",
      summary: "Raises a run's budgets, and reopens it if one of them ended it.",
    })
    .input(raise)
    .mutation(async ({ ctx, input: { runId, ...amounts } }) => {
      const row = await findRun(ctx, runId);
      const given = Object.entries(amounts).filter(([, value]) => value !== undefined);
      if (given.length === 0)
        throw new BelayError("bad_input", "Name a budget to raise and its new total, such as turns.");
      return { runId, ...(await raiseBudget(ctx.journal, row, ctx.caller.actor, Object.fromEntries(given))) };
    }),

  /** Oldest first. */
  checkpoints: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the points from which a run can be forked." })
    .input(ofRun.extend(optionalPaging))
    .query(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      const items: ForkPoint[] = [];
      for await (const { event, run } of historyOf(ctx.journal, input.runId)) {
        const point = forkPointAt(event, run);
        if (point) items.push(point);
      }
      return sliceOf(items, input);
    }),

  fork: procedure
    .meta({ needs: "author", reach: "project", summary: "Starts a new run from a checkpoint of this one." })
    .input(
      z.strictObject({
        runId: id,
        at: z.int().min(1).optional(),
        contract: storableText.optional(),
        directory: directory.optional(),
        model: storableText.max(4096).pipe(scalar(readModel)).optional(),
        secrets: givenSecrets.optional(),
        harness: harnessVersion.optional(),
      }),
    )
    .mutation(async ({ ctx, input: { runId, contract, ...options } }) => {
      const request = { ...options, contractText: contract, author: ctx.caller.actor };
      return { runId: await forkRun(ctx.settings, ctx.journal, await findRun(ctx, runId), request) };
    }),

  /** The runs that were forked from this one, newest first. */
  forks: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the runs that were forked from this one." })
    .input(ofRun.extend(paging))
    .query(async ({ ctx, input }) => {
      const { id: forkOf, organisationId } = await findRun(ctx, input.runId);
      const { run } = ctx.journal.database.prisma;
      return pageOf(
        input,
        (query) => run.findMany({ ...query, where: { ...query.where, organisationId, forkOf } }),
        runListItem,
      );
    }),

  compare: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Compares two runs." })
    .input(z.object({ a: id, b: id }))
    .query(async ({ ctx, input }) => {
      const rows = await Promise.all([findRun(ctx, input.a), findRun(ctx, input.b)]);
      return compare(ctx.settings, ctx.journal, rows, ctx.caller.actor);
    }),
};
