import { z } from "zod";
import { embedBacklog } from "@/server/memory/backlog";
import {
  acceptMemory,
  addMemory,
  editMemory,
  memoryOf,
  pinMemory,
  refuseMemory,
  retireMemory,
} from "@/server/memory/curate";
import { catchUp } from "@/server/memory/intake";
import { MAX_FOUND, search } from "@/server/memory/search";
import type { Shelf } from "@/server/memory/shelf";
import { viewOf, viewsOf } from "@/server/memory/views";
import {
  MAX_MEMORY_CHARACTERS,
  MAX_QUERY_CHARACTERS,
  MAX_TOPIC_CHARACTERS,
  MEMORY_STATUSES,
} from "@/server/run/memory";
import { memorySchema } from "@/server/run/records";
import { teachCurrent } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { id, pageOf, paging, storableText } from "../inputs";
import { procedure, projectProcedure, router, type Meta } from "../trpc";

const upTo = (characters: number): z.ZodString =>
  storableText.trim().max(characters, `must be ${characters} characters at most`);
const query = upTo(MAX_QUERY_CHARACTERS).min(1, "must not be empty");
const draft = z.object({
  kind: memorySchema.shape.kind,
  text: upTo(MAX_MEMORY_CHARACTERS).min(1, "must not be empty"),
  reason: upTo(MAX_MEMORY_CHARACTERS).optional(),
  topic: upTo(MAX_TOPIC_CHARACTERS).optional(),
});
const NEVER = new AbortController().signal;

const shelved = projectProcedure.use(async ({ ctx: { settings, journal, projectId }, next }) => {
  const store = { settings, database: journal.database, projectId };
  const redactor = new Redactor();
  await Promise.all([teachCurrent(redactor, store), catchUp(journal, projectId, "all")]);
  const shelf: Shelf = { ...store, redact: (text) => redactor.redact(text) };
  return next({ ctx: { shelf } });
});
const aboutOne = shelved.input(z.object({ id: id.trim() }));

export const memoryRouter = router({
  list: shelved
    .meta({ needs: "viewer", summary: "Lists a project's memories." })
    .input(
      z
        .object({
          ...paging,
          scope: z.enum(["run", "project"]).default("project"),
          status: z.array(z.enum(MEMORY_STATUSES)).min(1).max(MEMORY_STATUSES.length).default(["active"]),
          kind: draft.shape.kind.optional(),
          runId: id.optional(),
          pinned: z.boolean().optional(),
          stale: z.boolean().optional(),
          contains: query.optional(),
        })
        .prefault({}),
    )
    .query(async ({ ctx: { shelf }, input: { scope, status, kind, runId, pinned, stale, contains, ...page } }) => {
      const wanted = {
        projectId: shelf.projectId,
        scope,
        status: { in: status },
        kind,
        runId,
        pinned,
        ...(stale !== undefined && { staleIn: stale ? { not: null } : null }),
        // Prisma leaves LIKE's wildcards as they are.
        ...(contains && { text: { contains: contains.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" as const } }),
      };
      const { items, nextCursor } = await pageOf(
        page,
        (paged) => shelf.database.prisma.memory.findMany({ ...paged, where: { ...paged.where, ...wanted } }),
        (row) => row,
      );
      return { items: await viewsOf(shelf, items), nextCursor };
    }),

  /** The search behind an agent's `recall`. */
  search: shelved
    .meta({ needs: "viewer", summary: "Searches a project's memories as an agent's recall does." })
    .input(z.object({ query, limit: z.int().min(1).max(MAX_FOUND).default(20) }))
    .query(async ({ ctx: { shelf }, input, signal }) => {
      const { rows, by, warning } = await search(shelf, input.query, signal ?? NEVER);
      return { items: await viewsOf(shelf, rows.slice(0, input.limit)), by, warning: warning ?? null };
    }),

  get: aboutOne
    .meta({ needs: "viewer", summary: "Gives one memory." })
    .query(async ({ ctx: { shelf }, input }) =>
      viewOf(shelf, await memoryOf(shelf.database.prisma, shelf.projectId, input.id)),
    ),

  /** The organisation's projects in which something waits for a person. */
  waiting: procedure
    .meta({ needs: "viewer", summary: "Lists the projects in which a memory waits for a person." })
    .query(async ({ ctx: { journal, caller } }) => {
      const { rows } = await journal.database.pool.query<{ projectId: string; name: string; count: number }>(
        `SELECT id AS "projectId", name, count FROM projects, LATERAL (
         SELECT count(*)::int FROM memories WHERE project_id = projects.id AND scope = 'project' AND status = 'waiting'
       ) AS waiting WHERE organisation_id = $1 AND count > 0 ORDER BY created_at`,
        [caller.organisationId],
      );
      return { items: rows };
    }),

  add: shelved
    .meta({ needs: "author", summary: "Adds a memory to a project." })
    .input(draft.extend({ pinned: z.boolean().default(false) }))
    .mutation(async ({ ctx: { shelf, caller }, input }) =>
      viewOf(shelf, await addMemory(shelf, input, input.pinned, caller.actor)),
    ),

  edit: aboutOne
    .meta({ needs: "author", summary: "Edits a memory." })
    .input(draft.partial().extend({ untie: z.boolean().optional(), was: z.string().optional() }))
    .mutation(async ({ ctx: { shelf, caller }, input }) =>
      viewOf(shelf, await editMemory(shelf, input.id, input, caller.actor)),
    ),

  pin: aboutOne
    .meta({ needs: "author", summary: "Pins or unpins a memory." })
    .input(z.object({ pinned: z.boolean().default(true) }))
    .mutation(async ({ ctx: { shelf, caller }, input }) =>
      viewOf(shelf, await pinMemory(shelf, input.id, input.pinned, caller.actor)),
    ),

  accept: answering(acceptMemory, { needs: "reviewer", summary: "Makes a memory active." }),
  refuse: answering(refuseMemory, { needs: "reviewer", summary: "Refuses a memory that waits." }),
  retire: answering(retireMemory, { needs: "author", summary: "Retires an active memory." }),

  embed: shelved
    .meta({ needs: "author", summary: "Embeds the memories that have no vector yet." })
    .mutation(({ ctx, signal }) => embedBacklog(ctx.shelf, signal ?? NEVER)),
});

function answering(change: typeof acceptMemory, meta: Meta) {
  return aboutOne
    .meta(meta)
    .mutation(async ({ ctx: { shelf, caller }, input }) => viewOf(shelf, await change(shelf, input.id, caller.actor)));
}
