import { tracked } from "@trpc/server";
import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { BelayError } from "@/server/base/errors";
import { acceptedResult } from "@/server/engine/delivery";
import { reviewRun } from "@/server/engine/review";
import { patchBetween, patchOf } from "@/server/engine/snapshots";
import { findAttempt } from "@/server/engine/take-attempt";
import { cancelRun } from "@/server/journal/cancel";
import { unpauseRun } from "@/server/journal/control";
import { makeDue } from "@/server/journal/due";
import { toFamily } from "@/server/journal/family";
import { creationOf, followEvents, readEvents, readRun } from "@/server/journal/read";
import { attemptsOf } from "@/server/run/attempts";
import { VERDICTS } from "@/server/run/records";
import { contextView } from "../context-view";
import { contractFiles, stageFiles, uploadOf } from "../contract-files";
import { havingStatus, withFamilyStatus } from "../family-views";
import {
  givenParameters,
  givenSecrets,
  harnessVersion,
  id,
  pageOf,
  paging,
  reason,
  reviewMs,
  storableText,
} from "../inputs";
import { idempotencyKey, startAsCaller } from "../start";
import { procedure, projectProcedure, router } from "../trpc";
import { findFinishedRun, findRun, runListItem, runView } from "../views";
import { optionalPaging, sliceOf } from "../whole-lists";
import { controlProcedures } from "./control";
import { trajectoryProcedures } from "./evals";
import { followUpProcedures } from "./follow-ups";
import { remoteProcedures } from "./remote";

const ofRun = z.object({ runId: id });
const attempt = z.int().min(1);
const receiptSeq = z
  .int32()
  .min(1)
  .optional()
  .describe("The journalHead.seq of the receipt that was read. The review is refused for any other.");
const place = z.int().min(1);
const seq = z.coerce
  .number<number | string>()
  .int()
  .min(0)
  .max(2 ** 31 - 1);

export const runsRouter = router({
  start: projectProcedure
    .meta({ needs: "author", summary: "Starts a run from a contract or a workflow." })
    .input(
      z.object({
        contract: storableText,
        idempotencyKey,
        ...contractFiles,
        stageFiles,
        secrets: givenSecrets.optional(),
        parameters: givenParameters.optional(),
        harness: harnessVersion.optional(),
      }),
    )
    .mutation(async ({ ctx, input: { contract, upload, ...options } }) => {
      return {
        runId: await startAsCaller(ctx, { ...options, contractText: contract, upload: await uploadOf(ctx, upload) }),
      };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a run's status, pending approvals and receipt." })
    .input(ofRun)
    .query(({ ctx, input }) => runView(ctx, input.runId)),

  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists runs, newest first." })
    .input(
      z
        .object({
          ...paging,
          status: z.enum(["queued", "running", "waiting", "paused", "finished"]).optional(),
          verdict: z.enum(VERDICTS).optional(),
          project: id.trim().optional(),
          /** Only finished runs that nobody has accepted or rejected, and that still could be. */
          awaitingReview: z.boolean().optional(),
        })
        .prefault({}),
    )
    .query(async ({ ctx, input }) => {
      const { journal, caller } = ctx;
      const { status, verdict, awaitingReview } = input;
      const unreviewed = awaitingReview
        ? { AND: { status: "finished", review: null, rollbackOf: null, forDelivery: null, prunedAt: null } }
        : {};
      const filter = {
        organisationId: caller.organisationId,
        parentId: null,
        evalId: null,
        projectId: input.project === undefined ? undefined : await projectOf(journal.database, caller, input.project),
        ...(await havingStatus(ctx, status)),
        verdict,
        ...unreviewed,
      };
      return pageOf(
        input,
        async (query) =>
          withFamilyStatus(
            ctx,
            await journal.database.prisma.run.findMany({ ...query, where: { ...query.where, ...filter } }),
          ),
        runListItem,
      );
    }),

  /** The runs that this one started, oldest first. */
  children: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists the runs that this one started." })
    .input(ofRun.extend(optionalPaging))
    .query(async ({ ctx, input }) => {
      const where = { parentId: (await findRun(ctx, input.runId)).id };
      const rows = await ctx.journal.database.prisma.run.findMany({ where, orderBy: { number: "asc" } });
      const { items, nextCursor } = sliceOf(rows, input);
      return { items: (await withFamilyStatus(ctx, items)).map(runListItem), nextCursor };
    }),

  /** Each event's id is its `seq`. The stream ends once it has caught up with a finished run. */
  events: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Streams a run's events as they are committed." })
    .input(ofRun.extend({ lastEventId: seq.nullish() }))
    .subscription(async ({ ctx, input, signal }) => {
      await findRun(ctx, input.runId);
      const events = followEvents(
        ctx.journal,
        input.runId,
        input.lastEventId ?? 0,
        signal ?? new AbortController().signal,
      );
      return (async function* () {
        for await (const event of events) yield tracked(String(event.seq), event);
      })();
    }),

  /** One page of the journal as it stands. An empty page is the end, and `headSeq` is the journal's last event. */
  journal: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one page of a run's journal." })
    .input(ofRun.extend({ afterSeq: seq.default(0) }))
    .query(async ({ ctx, input }) => {
      const { headSeq } = await findRun(ctx, input.runId);
      const events = await readEvents(ctx.journal, input.runId, { seq: input.afterSeq });
      return { events, headSeq: Math.max(headSeq, events.at(-1)?.seq ?? 0) };
    }),

  contract: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives the text of a run's contract." })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      const row = await findRun(ctx, input.runId);
      const { text, version } = await ctx.journal.database.prisma.contractVersion.findUniqueOrThrow({
        where: { id: row.contractVersionId },
      });
      const { parameters } = await creationOf(ctx.journal, row.id);
      return { text, version, directory: row.directory, projectId: row.projectId, parameters };
    }),

  /** Oldest first, each with its measured progress and its evidence. */
  attempts: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists a run's attempts with their evidence." })
    .input(ofRun.extend(optionalPaging))
    .query(async ({ ctx, input }) => {
      const run = await readRun(ctx.journal, await findRun(ctx, input.runId));
      return sliceOf(attemptsOf(run), input);
    }),

  /** What the model was given on one turn, or on the last. */
  context: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Shows what the model was given on one turn." })
    .input(ofRun.extend({ turn: z.int().min(1).optional() }))
    .query(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      return contextView(ctx, input.runId, input.turn);
    }),

  /** `base64` keeps the bytes of files that are not UTF-8. `at` and `since` are events, as `runs.checkpoints` lists them. */
  diff: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives a run's changes as a patch, also as of an event." })
    .input(
      ofRun.extend({
        encoding: z.enum(["utf8", "base64"]).default("utf8"),
        attempt: attempt.optional(),
        at: place.optional(),
        since: place.optional(),
      }),
    )
    .query(async ({ ctx, input }) => {
      const row = await findRun(ctx, input.runId);
      if (input.at !== undefined || input.since !== undefined) {
        if (input.attempt !== undefined)
          throw new BelayError("bad_input", 'Give "attempt", or "at" and "since", but not both kinds.');
        const patch = await patchBetween(ctx.settings, ctx.journal, row, input);
        return { patch: Buffer.from(patch).toString(input.encoding) };
      }
      const run = await readRun(ctx.journal, row);
      const { tree } = input.attempt === undefined ? run : findAttempt(run, input.attempt);
      return { patch: Buffer.from(await patchOf(ctx.settings, ctx.journal, run, tree)).toString(input.encoding) };
    }),

  /** An accepted result, for "belay fetch": `pack` is a git pack, in base64, of what `tree` adds to the base. */
  result: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives an accepted result as a git pack." })
    .input(ofRun)
    .query(async ({ ctx, input }) => {
      const run = await readRun(ctx.journal, await findFinishedRun(ctx, input.runId));
      const { pack, ...result } = await acceptedResult(ctx.settings, ctx.journal, run);
      return { ...result, pack: Buffer.from(pack).toString("base64") };
    }),

  /** Lifts a pause, and ends a back-off at once. `seq` is the journal's last event, from which to follow what happens next. */
  resume: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Lifts a pause and ends a back-off." })
    .input(ofRun)
    .mutation(async ({ ctx, input }) => {
      const { headSeq } = await findRun(ctx, input.runId);
      await toFamily(ctx.journal, input.runId, async (runId) => {
        await unpauseRun(ctx.journal, runId, ctx.caller.actor);
        await makeDue(ctx.journal, runId);
      });
      return { seq: headSeq };
    }),

  ...controlProcedures,
  ...followUpProcedures,
  ...remoteProcedures,
  ...trajectoryProcedures,

  /** Stops a run where it is. It finishes with a receipt, and its pending approvals are withdrawn. */
  cancel: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Stops a run where it is." })
    .input(ofRun.extend({ reason: reason.optional() }))
    .mutation(async ({ ctx, input }) => {
      await findRun(ctx, input.runId);
      await toFamily(ctx.journal, input.runId, (runId) =>
        cancelRun(ctx.journal, runId, ctx.caller.actor, input.reason),
      );
      return { runId: input.runId };
    }),

  /** It approves the sentences of `approval_required` that need a person. `approved`, if given, must name them all. */
  accept: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Accepts a finished run's result and delivers it." })
    .input(
      ofRun.extend({
        approved: z.array(z.string()).optional(),
        attempt: attempt.optional(),
        activeMs: reviewMs.optional(),
        receiptSeq,
      }),
    )
    .mutation(async ({ ctx, input }) => {
      await findFinishedRun(ctx, input.runId);
      const { approved, activeMs, receiptSeq: seen } = input;
      const review = { decision: "accepted", by: ctx.caller.actor, approved, activeMs, receiptSeq: seen } as const;
      return reviewRun(ctx.settings, ctx.journal, input.runId, review, input.attempt);
    }),

  reject: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Rejects a finished run's result." })
    .input(ofRun.extend({ reason, activeMs: reviewMs.optional(), receiptSeq }))
    .mutation(async ({ ctx, input }) => {
      await findFinishedRun(ctx, input.runId);
      return reviewRun(ctx.settings, ctx.journal, input.runId, {
        decision: "rejected",
        by: ctx.caller.actor,
        reason: input.reason,
        activeMs: input.activeMs,
        receiptSeq: input.receiptSeq,
      });
    }),
});
