import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import type { Run } from "@/server/database/generated/client";
import { takeAnswers, type GivenAnswer } from "@/server/engine/answer";
import { stillPending } from "@/server/journal/approvals";
import { inFamilyOf } from "@/server/journal/family";
import { approvalDetail, findApproval } from "../approval-detail";
import { id, pageOf, paging, reason } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { approvalListItem } from "../views";

const MAX_ANSWERS = 200;

const digest = z.string().trim().toLowerCase().min(1).max(100);
const answerInput = z.object({
  id,
  decision: z.enum(["approve", "deny"]),
  reason: reason.optional(),
  args: z.record(z.string(), z.unknown()).optional(),
  digest: digest.optional(),
});

/** Resolves with the id of their run. */
async function decideAll(context: Context, inputs: z.infer<typeof answerInput>[]): Promise<string> {
  const given: GivenAnswer[] = [];
  let run: Run | undefined;
  for (const { id: approvalId, digest: seen, ...answer } of inputs) {
    const approval = await findApproval(context, approvalId);
    run ??= approval.run;
    if (approval.runId !== run.id) {
      throw new BelayError("bad_input", `${approval.id} belongs to another run. Answer one run's calls at a time.`);
    }
    if (given.some((each) => each.approval.id === approval.id)) {
      throw new BelayError("bad_input", `${approval.id} is named twice. Give each approval one answer.`);
    }
    given.push({ approval, digest: seen, answer: { ...answer, by: context.caller.actor } });
  }
  if (!run) throw new BelayError("bad_input", "answers: give at least one.");
  await takeAnswers(context.settings, context.journal, run, given);
  return run.id;
}

export const approvalsRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists approvals, pending ones by default." })
    .input(
      z
        .object({ ...paging, status: z.enum(["pending", "answered", "all"]).default("pending"), runId: id.optional() })
        .prefault({}),
    )
    .query(({ ctx: { journal, caller }, input }) => {
      const filter = {
        ...{ pending: stillPending(), answered: { NOT: stillPending() }, all: {} }[input.status],
        run: {
          organisationId: caller.organisationId,
          ...(input.runId === undefined ? { evalId: null } : inFamilyOf(input.runId)),
        },
      };
      return pageOf(
        input,
        (query) =>
          journal.database.prisma.approval.findMany({
            ...query,
            where: { ...query.where, ...filter },
            include: { run: true },
          }),
        approvalListItem,
      );
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives what a reviewer needs to answer one approval." })
    .input(z.object({ id }))
    .query(({ ctx, input }) => approvalDetail(ctx, input.id)),

  decide: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Approves or denies one held call." })
    .input(answerInput)
    .mutation(async ({ ctx, input }) => ({
      id: input.id,
      runId: await decideAll(ctx, [input]),
      decision: input.decision,
    })),

  /** Several of one run's approvals, each bound to its digest. If one answer is refused, none is taken. */
  decideMany: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Answers several of one run's approvals, all or none." })
    .input(z.object({ answers: z.array(answerInput.extend({ digest })).max(MAX_ANSWERS) }))
    .mutation(async ({ ctx, input: { answers } }) => ({
      runId: await decideAll(ctx, answers),
      answers: answers.map((answer) => ({ id: answer.id, decision: answer.decision })),
    })),
});
