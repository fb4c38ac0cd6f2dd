import { z } from "zod";
import { projectOf } from "@/server/auth/projects";
import { unscoped } from "@/server/auth/scope";
import { assign, findMember, listAssignees, notWaiting, ownMember } from "@/server/inbox/assignees";
import { itemsOf, takeInMemories } from "@/server/inbox/items";
import { countInbox, inboxRows, POSITION, positionOf, type InboxRow } from "@/server/inbox/rows";
import { INBOX_KINDS, type Assignee, type InboxItem } from "@/server/run/inbox";
import { findApproval } from "../approval-detail";
import { id, paging, storableText, type Page } from "../inputs";
import { procedure, router, type Context } from "../trpc";
import { approvalListItem } from "../views";

const NOBODY = "nobody";

const assignee = storableText
  .trim()
  .min(1)
  .max(320)
  .describe(`"me", "${NOBODY}", or a member's e-mail address or user id`);

async function findRow({ journal, caller: { organisationId, projectId } }: Context, itemId: string): Promise<InboxRow> {
  const [row] = await inboxRows(journal.database, { organisationId, projectId, id: itemId }, 1);
  if (!row) throw notWaiting(itemId);
  return row;
}

export const inboxRouter = router({
  list: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Lists what waits for a person, riskiest and oldest first." })
    .input(
      z
        .object({
          cursor: z.string().regex(POSITION, "must be the nextCursor of the page before").nullish(),
          limit: paging.limit,
          kind: z.enum(INBOX_KINDS).optional(),
          assignee: assignee.optional(),
          project: id.trim().optional(),
        })
        .prefault({}),
    )
    .query(async ({ ctx: { settings, journal, caller }, input }): Promise<Page<InboxItem>> => {
      const { database } = journal;
      const { organisationId } = caller;
      const { cursor: after, kind, limit } = input;
      const projectId =
        input.project === undefined ? caller.projectId : await projectOf(database, caller, input.project);
      const memberId =
        input.assignee === NOBODY
          ? null
          : input.assignee && (await findMember(database, caller, input.assignee)).memberId;
      // It empties every project's queue, so it must see their memories even when the caller may not.
      await takeInMemories({ ...journal, database: unscoped(database) }, organisationId);
      const rows = await inboxRows(database, { organisationId, projectId, kind, memberId, after }, limit + 1);
      const shown = rows.slice(0, limit);
      return {
        items: await itemsOf(settings, journal, shown),
        nextCursor: rows.length > limit ? positionOf(shown.at(-1)!) : null,
      };
    }),

  get: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Gives one waiting item, with the held call if it is one." })
    .input(z.object({ id }))
    .query(async ({ ctx, input }) => {
      const [item] = await itemsOf(ctx.settings, ctx.journal, [await findRow(ctx, input.id)]);
      if (!item) throw notWaiting(input.id);
      const isApproval = ["approval", "plan", "question"].includes(item.kind);
      return { ...item, approval: isApproval ? approvalListItem(await findApproval(ctx, item.id)) : null };
    }),

  counts: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Counts what waits, by kind, and what is the caller's." })
    .query(async ({ ctx: { journal, caller } }) => {
      const own = await ownMember(journal.database, caller);
      return countInbox(journal.database, { ...caller, memberId: own?.memberId });
    }),

  assignees: procedure
    .meta({ needs: "reviewer", summary: "Lists the members to whom an item can be assigned." })
    .input(z.object({ cursor: storableText.max(320).nullish(), limit: paging.limit }).prefault({}))
    .query(async ({ ctx: { journal, caller }, input: { cursor, limit } }): Promise<Page<Assignee>> => {
      const members = await listAssignees(journal.database, caller.organisationId, cursor ?? "", limit + 1);
      return { items: members.slice(0, limit), nextCursor: members.length > limit ? members[limit - 1]!.email : null };
    }),

  assign: procedure
    .meta({ needs: "reviewer", reach: "project", summary: "Assigns a waiting item to a member, or to nobody." })
    .input(z.object({ id, assignee }))
    .mutation(async ({ ctx, input }) => {
      const { database } = ctx.journal;
      const row = await findRow(ctx, input.id);
      if (database.action) database.action.projectId = row.projectId;
      const member = input.assignee === NOBODY ? undefined : await findMember(database, ctx.caller, input.assignee);
      return { id: row.id, assignee: await assign(database, row.id, member) };
    }),
});
