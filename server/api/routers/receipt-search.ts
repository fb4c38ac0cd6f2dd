import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { DAY_MS } from "@/server/base/durations";
import { VERDICTS } from "@/server/run/records";
import { takeInReceipts } from "@/server/search/intake";
import { agentsOnReceipts, findReceipts, type Found } from "@/server/search/search";
import { id, paging, storableText, type Page } from "../inputs";
import { procedure, type Context } from "../trpc";
import { runListItem, type RunListItem } from "../views";

export interface ReceiptListItem extends RunListItem {
  projectId: string;
  /** How many files it changed. */
  changed: number;
  /** How many items are under NOT VERIFIED. */
  notVerified: number;
}

export interface ReceiptPage extends Page<ReceiptListItem> {
  /** Older receipts are still being taken in, as after an upgrade, so some may be missing. */
  indexing: boolean;
}

const moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: "must be a day such as 2026-03-31, or a time such as 2026-03-31T14:00:00Z",
});
const endOf = (to: string): number => Date.parse(to) + (to.includes("T") ? 0 : DAY_MS - 1);

const search = z
  .object({
    ...paging,
    text: storableText.trim().max(200).optional(),
    project: id.trim().optional(),
    verdict: z.enum(VERDICTS).optional(),
    review: z.enum(["accepted", "rejected", "changes_requested", "none"]).optional(),
    agent: storableText.trim().max(200).optional(),
    path: storableText
      .max(4096)
      .regex(/^(\*\*\/)?(\*\.[^*/]+|[^*]*(\/\*\*)?)$/, "must be a file, a folder, a file's name, or *.EXTENSION")
      .optional(),
    from: moment.optional(),
    to: moment.optional(),
  })
  .refine(({ from, to }) => !from || !to || !(Date.parse(from) > endOf(to)), {
    path: ["to"],
    error: "must not be before from",
  });

export const receiptSearchProcedures = {
  search: procedure
    .meta({
      needs: "viewer",
      reach: "project",
      summary: "Finds receipts by text, project, verdict, review, agent, path and date.",
    })
    .input(search.prefault({}))
    .query(async ({ ctx, input: { cursor, limit, project, from, to, ...filters } }): Promise<ReceiptPage> => {
      const { journal, caller } = ctx;
      const asked = {
        ...filters,
        projectId: project === undefined ? caller.projectId : await projectOf(journal.database, caller, project),
        fromMs: from === undefined ? undefined : Date.parse(from),
        toMs: to === undefined ? undefined : endOf(to),
      };
      const indexing = !(await takeInReceipts(journal, caller.organisationId));
      const page = { below: cursor ? Number(cursor) : undefined, most: limit + 1 };
      const found = await findReceipts(journal.database, caller.organisationId, asked, page);
      const shown = found.slice(0, limit);
      const nextCursor = found.length > limit ? String(shown.at(-1)?.number) : null;
      return { items: await itemsOf(ctx, shown), nextCursor, indexing };
    }),

  agents: procedure
    .meta({ needs: "viewer", summary: "Lists the agents and models that receipts can be searched by." })
    .query(async ({ ctx }) => ({ agents: await agentsOnReceipts(ctx.journal.database, ctx.caller.organisationId) })),
};

async function itemsOf({ journal, caller }: Context, found: Found[]): Promise<ReceiptListItem[]> {
  if (found.length === 0) return [];
  const rows = await journal.database.prisma.run.findMany({
    where: { organisationId: caller.organisationId, number: { in: found.map(({ number }) => number) } },
  });
  const runs = new Map(rows.map((row) => [Number(row.number), row]));
  return found.flatMap(({ number, ...counts }) => {
    const row = runs.get(number);
    return row ? [{ ...runListItem(row), projectId: row.projectId, ...counts }] : [];
  });
}
