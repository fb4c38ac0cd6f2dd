import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { validateCall } from "@/server/gateway/registry";
import { answerApproval } from "@/server/journal/approvals";
import { readRun } from "@/server/journal/read";
import { id, pageOf, paging, reason } from "../inputs";
import { procedure, router } from "../trpc";
import { approvalListItem } from "../views";

const STATUS_FILTERS = { pending: { status: "pending" }, answered: { status: { not: "pending" } }, all: {} };

export const approvalsRouter = router({
  list: procedure
    .input(
      z
        .object({ ...paging, status: z.enum(["pending", "answered", "all"]).default("pending"), runId: id.optional() })
        .prefault({}),
    )
    .query(({ ctx: { journal, caller }, input }) => {
      const filter = {
        ...STATUS_FILTERS[input.status],
        runId: input.runId,
        run: { organisationId: caller.organisationId },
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

  decide: procedure
    .input(
      z.object({
        id,
        decision: z.enum(["approve", "deny"]),
        reason: reason.optional(),
        args: z.record(z.string(), z.unknown()).optional(),
      }),
    )
    .mutation(async ({ ctx: { settings, journal, caller }, input: { id: approvalId, ...answer } }) => {
      const row = await journal.database.prisma.approval.findFirst({
        where: { id: approvalId, run: { organisationId: caller.organisationId } },
        include: { run: true },
      });
      if (!row)
        throw new BelayError(
          "not_found",
          `There is no approval "${oneLine(approvalId)}". "belay approvals" lists them.`,
        );
      if (answer.args) {
        if (answer.decision === "deny")
          throw new BelayError("bad_input", "args go with approve. Leave them out to deny.");
        const edited = await validateCall(await readRun(journal, row.run), settings, {
          name: approvalListItem(row).tool,
          args: answer.args,
        });
        if (!edited.ok) throw new BelayError("bad_input", edited.error);
      }
      await answerApproval(journal, row, { ...answer, by: caller.actor });
      return { id: row.id, runId: row.runId, decision: answer.decision };
    }),
});
