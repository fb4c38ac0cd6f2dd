import { z } from "zod";
import { answerAudit } from "@/server/automation/autonomy/audits";
import { nameableTools } from "@/server/automation/autonomy/grants";
import { lowerByHand, setDial } from "@/server/automation/autonomy/set";
import {
  changeView,
  decisionView,
  dialViews,
  kindsOfWork,
  type DecisionView,
  type DialView,
} from "@/server/automation/autonomy/views";
import { BelayError } from "@/server/base/errors";
import { holds } from "@/server/base/roles";
import { readPathPattern } from "@/server/contract/names";
import { scalar } from "@/server/contract/scalar";
import { GENERAL_KIND, readWorkKind } from "@/server/contract/work-kind";
import { AUDIT_DECISIONS, DIAL_LEVELS, TOLERABLE_RISKS } from "@/server/run/dial";
import { id, pageOf, paging, reason, storableText } from "../inputs";
import { procedure, projectProcedure, router, type ProjectContext } from "../trpc";
import { findFinishedRun, findRun, runListItem } from "../views";
import { onlyPaging, sliceOf } from "../whole-lists";

const MAX_LISTED = 100;

const from = (least: number, most: number): z.ZodInt => {
  const rule = `must be a whole number from ${least} to ${most}`;
  return z.int(rule).min(least, rule).max(most, rule);
};
const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).max(MAX_LISTED, `must be ${MAX_LISTED} at most`);

const kind = z.string().max(100).pipe(scalar(readWorkKind)).describe("The kind of work.");
const pattern = storableText
  .trim()
  .min(1, "must not be empty")
  .refine((text) => !text.startsWith("!"), 'must not start with "!". Put what to leave out under exclude')
  .pipe(scalar(readPathPattern));
const tool = z.strictObject({ name: id, definition: id.optional(), perRun: from(1, 1000), perDay: from(1, 100_000) });

// Strict, because a misspelt limit would grant more than was meant.
const setting = z.strictObject({
  project: id.trim().optional(),
  kind: kind.default(GENERAL_KIND),
  level: z.enum(DIAL_LEVELS).optional(),
  share: from(1, 100).optional().describe("The percentage of eligible runs to accept."),
  audit: from(1, 100).optional().describe("The percentage of those that a person audits."),
  contracts: z
    .union([z.literal("any"), listOf(storableText.trim().min(1).max(300))])
    .optional()
    .describe("The saved contracts and workflows that may claim this kind, as NAME or NAME@VERSION."),
  paths: listOf(pattern).optional(),
  exclude: listOf(pattern).optional(),
  maxFiles: from(0, 10_000).optional(),
  maxLines: from(0, 1_000_000).optional(),
  tolerate: listOf(z.enum(TOLERABLE_RISKS)).optional(),
  tools: listOf(tool)
    .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, "must name each tool once")
    .optional(),
  basedOn: from(0, 2 ** 31 - 1)
    .optional()
    .describe("The version that you saw. If it is not the newest, nothing changes."),
  reason: reason.optional(),
});

async function viewOf({ journal, projectId }: ProjectContext, of: string): Promise<DialView> {
  return (await dialViews(journal.database, projectId, [of]))[0]!;
}

function placeOf({ caller: { organisationId }, projectId }: ProjectContext, of: string): Parameters<typeof setDial>[1] {
  return { organisationId, projectId, kind: of };
}

export const autonomyRouter = router({
  list: projectProcedure
    .meta({
      needs: "viewer",
      summary: "Lists a project's kinds of work, each with its dial and what the evidence has earned.",
    })
    .input(onlyPaging)
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { items, nextCursor } = sliceOf(await kindsOfWork(journal.database, projectId), input, (each) => each);
      return { items: await dialViews(journal.database, projectId, items), nextCursor };
    }),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives the dial of one kind of work, and what the evidence has earned." })
    .input(z.object({ kind: kind.default(GENERAL_KIND) }).prefault({}))
    .query(({ ctx, input }) => viewOf(ctx, input.kind)),

  set: projectProcedure
    .meta({ needs: "lead", summary: "Sets the dial of one kind of work. What is left out stays as it is." })
    .input(setting)
    .mutation(async ({ ctx, input: { project: _project, kind: of, ...given } }) => {
      await setDial(ctx, placeOf(ctx, of), given, ctx.caller.actor);
      return viewOf(ctx, of);
    }),

  lower: projectProcedure
    .meta({ needs: "reviewer", summary: "Turns a dial down, so that people review all of that kind of work." })
    .input(z.object({ kind, reason: reason.optional() }))
    .mutation(async ({ ctx, input }) => {
      const lowered = await lowerByHand(ctx.journal.database, placeOf(ctx, input.kind), ctx.caller.actor, input.reason);
      return { lowered, ...(await viewOf(ctx, input.kind)) };
    }),

  tools: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the tools that a dial may let run unasked." })
    .input(onlyPaging)
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const all = await nameableTools(journal.database, projectId);
      const items = all.filter(({ risk, needsReview }) => risk === "external" && !needsReview);
      return sliceOf(
        items.map(({ name, definition }) => ({ name, definition })),
        input,
        ({ name }) => name,
      );
    }),

  history: projectProcedure
    .meta({ needs: "viewer", summary: "Lists the changes of a project's dials, newest first." })
    .input(z.object({ ...paging, kind: kind.optional() }).prefault({}))
    .query(({ ctx: { journal, projectId }, input }) =>
      pageOf(
        input,
        (query) =>
          journal.database.prisma.dialChange.findMany({
            ...query,
            where: { ...query.where, projectId, kind: input.kind },
          }),
        changeView,
      ),
    ),

  decisions: projectProcedure
    .meta({ needs: "viewer", summary: "Lists what a project's dials made of its runs, newest first." })
    .input(z.object({ ...paging, kind: kind.optional() }).prefault({}))
    .query(async ({ ctx: { journal, projectId }, input }) => {
      const { dialDecision, run } = journal.database.prisma;
      const page = await pageOf(
        input,
        (query) => dialDecision.findMany({ ...query, where: { ...query.where, projectId, kind: input.kind } }),
        (row) => ({ ...decisionView(row), at: row.queuedAt.toISOString() }),
      );
      const rows = await run.findMany({ where: { id: { in: page.items.map(({ runId }) => runId) } } });
      const names = new Map(rows.map((row) => [row.id, runListItem(row).name]));
      return { ...page, items: page.items.map((item) => ({ ...item, name: names.get(item.runId) ?? item.runId })) };
    }),

  decision: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says whether the dial accepted a run, and if not, why." })
    .input(z.object({ runId: id }))
    .query(
      async ({ ctx, input: { runId } }): Promise<DecisionView & { projectId: string; level: DialView["level"] }> => {
        const row = await findRun(ctx, runId);
        const { projectId } = row;
        const { workKind = GENERAL_KIND } = runListItem(row);
        const { dialDecision, dial } = ctx.journal.database.prisma;
        const [decided, standing] = await Promise.all([
          dialDecision.findFirst({ where: { runId } }),
          dial.findFirst({ where: { projectId, kind: workKind } }),
        ]);
        const about = { projectId, level: (standing?.level ?? "review") as DialView["level"] };
        if (decided) return { ...decisionView(decided), ...about };
        const why =
          about.level === "review"
            ? `People review all work of the kind ${workKind}.`
            : row.verdict !== "verified"
              ? "It is not verified."
              : "It was verified before the dial was raised, was reviewed first, or is a part of another run.";
        return { runId, kind: workKind, state: "not_asked", version: null, reasons: [why], audit: null, ...about };
      },
    ),

  audit: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Upholds or rejects a run that the dial accepted." })
    .input(z.object({ runId: id, decision: z.enum(AUDIT_DECISIONS), reason: reason.optional() }))
    .mutation(async ({ ctx, input: { runId, ...answer } }) => {
      await findFinishedRun(ctx, runId);
      if (answer.decision === "rejected" && answer.reason === undefined) {
        throw new BelayError(
          "bad_input",
          "reason: say what is wrong, for the lead who decides whether to raise the dial again.",
        );
      }
      const { actor: by, role } = ctx.caller;
      return {
        runId,
        ...(await answerAudit(ctx.journal, runId, { ...answer, by, mayUpholdOwn: holds(role, "lead") })),
      };
    }),
});
