import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { SYSTEM_PROMPT } from "@/server/context/system-prompt";
import { MAX_PROBLEMS } from "@/server/contract/findings";
import { BUILT_IN_DESCRIPTIONS } from "@/server/gateway/registry";
import { COMPONENT_NAMES } from "@/server/harness/components";
import { diffOf } from "@/server/harness/diff";
import { MAX_HARNESS_FILES, textOf } from "@/server/harness/files";
import type { FileEdit } from "@/server/harness/validate";
import { harnessFiles, resolveHarness } from "@/server/journal/harness";
import { listSwitches, listVersions, versionBefore, versionSummary } from "@/server/learning/harness/history";
import { checkHarness, saveHarness, switchHarness, type Change, type Editing } from "@/server/learning/harness/save";
import { harnessVersion, paging, storableText, type Page, type Paging } from "../inputs";
import { projectProcedure, type ProjectContext } from "../trpc";

const MAX_MESSAGE_CHARACTERS = 500;
const MAX_NUMBER = 2 ** 31 - 1;

const words = storableText.trim().min(1, "must not be empty").max(MAX_MESSAGE_CHARACTERS);

const fileEdit = z
  .strictObject({
    path: storableText.max(1000),
    text: storableText.optional(),
    base64: z.base64().optional(),
    remove: z.literal(true).optional(),
    executable: z.boolean().optional(),
  })
  .refine(
    ({ text, base64, remove }) => [text, base64, remove].filter((given) => given !== undefined).length === 1,
    'must have exactly one of "text", "base64" and "remove"',
  );

const change = z.object({
  basedOn: harnessVersion.describe("The version that was edited."),
  files: z
    .array(fileEdit)
    .max(2 * MAX_HARNESS_FILES)
    .default([]),
  without: z.array(z.enum(COMPONENT_NAMES)).optional().describe("Components to drop from the version that was edited."),
  replace: z.boolean().optional().describe("`files` are all the files of the new version."),
});

const switching = z.object({
  from: z.int32().min(0).optional().describe("The change is refused unless this is the current version."),
  reason: words.optional(),
});

/** The procedures of `harness` that keep its versions. */
export const harnessVersionProcedures = {
  versions: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's harness versions, newest first." })
    .input(z.object(paging).prefault({}))
    .query(async ({ ctx, input }) => ({
      current: await resolveHarness(editingOf(ctx)),
      ...(await pageDown(input, (upTo, take) => listVersions(editingOf(ctx), upTo, take))),
    })),

  switches: projectProcedure
    .meta({ needs: "viewer", summary: "Lists who made which harness version current, newest first." })
    .input(z.object(paging).prefault({}))
    .query(({ ctx, input }) => pageDown(input, (upTo, take) => listSwitches(editingOf(ctx), upTo, take))),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives a harness version with its files. By default it is the current one." })
    .input(z.object({ version: harnessVersion.optional() }).prefault({}))
    .query(async ({ ctx, input }) => {
      const editing = editingOf(ctx);
      const number = await resolveHarness(editing, input.version);
      const files = (await harnessFiles(editing, number)).map((file) => ({
        path: file.path,
        executable: file.executable,
        base64: Buffer.from(file.bytes).toString("base64"),
        text: textOf(file) ?? null,
      }));
      return { ...(await versionSummary(editing, number)), projectId: ctx.projectId, files };
    }),

  builtIn: projectProcedure
    .meta({ needs: "viewer", summary: "Gives Belay's own system prompt and tool descriptions." })
    .query(() => ({
      systemPrompt: SYSTEM_PROMPT,
      tools: BUILT_IN_DESCRIPTIONS.map(({ name, description }) => ({ name, description })),
    })),

  diff: projectProcedure
    .meta({ needs: "viewer", summary: "Compares two harness versions: by default, the current one with its parent." })
    .input(z.object({ from: harnessVersion.optional(), to: harnessVersion.optional() }).prefault({}))
    .query(async ({ ctx, input }) => {
      const editing = editingOf(ctx);
      const to = await resolveHarness(editing, input.to);
      const from = await resolveHarness(editing, input.from ?? (await versionSummary(editing, to)).parent ?? 0);
      return { from, to, ...diffOf(await harnessFiles(editing, from), await harnessFiles(editing, to)) };
    }),

  check: projectProcedure
    .meta({ needs: "author", changesNothing: true, summary: "Says what is wrong with a change to a harness." })
    .input(change)
    .mutation(async ({ ctx, input }) => {
      const checked = await checkHarness(editingOf(ctx), await changeOf(ctx, input));
      const [problems, warnings] = checked.ok ? [[], checked.warnings] : [checked.problems.slice(0, MAX_PROBLEMS), []];
      return { valid: checked.ok, problems, warnings };
    }),

  save: projectProcedure
    .meta({ needs: "lead", summary: "Saves a harness version, and makes it current unless it is a draft." })
    .input(change.extend({ message: words, draft: z.boolean().optional() }))
    .mutation(async ({ ctx, input: { message, draft, ...input } }) =>
      saveHarness(editingOf(ctx), { ...(await changeOf(ctx, input)), message, draft, by: ctx.caller.actor.name }),
    ),

  activate: projectProcedure
    .meta({ needs: "lead", summary: "Makes a harness version the current one." })
    .input(switching.extend({ version: harnessVersion }))
    .mutation(async ({ ctx, input: { from, reason, ...input } }) => {
      const version = await resolveHarness(editingOf(ctx), input.version);
      return switchHarness(editingOf(ctx), { version, from, reason, by: ctx.caller.actor.name });
    }),

  rollback: projectProcedure
    .meta({ needs: "lead", summary: "Goes back to the harness version that was current before this one." })
    .input(switching.prefault({}))
    .mutation(async ({ ctx, input: { from, reason } }) => {
      const editing = editingOf(ctx);
      const current = from ?? (await resolveHarness(editing));
      const version = await versionBefore(editing, current);
      if (version === undefined) {
        throw new BelayError(
          "conflict",
          `No version was current before version ${current}, or a return to it has undone that one. Name one to activate.`,
        );
      }
      return switchHarness(editing, { version, from: current, reason, by: ctx.caller.actor.name });
    }),
};

function editingOf({ settings, journal, projectId }: ProjectContext): Editing {
  return { settings, database: journal.database, projectId };
}

async function changeOf(context: ProjectContext, input: z.output<typeof change>): Promise<Change> {
  const edits = input.files.map(({ path, text, base64, executable }): FileEdit => {
    const content = text ?? base64;
    return {
      path,
      executable,
      bytes: content === undefined ? undefined : Buffer.from(content, text ? "utf8" : "base64"),
    };
  });
  const parent = await resolveHarness(editingOf(context), input.basedOn);
  return { parent, edits, without: input.replace ? [...COMPONENT_NAMES] : input.without };
}

/** For a list that is numbered downwards. A cursor is the number at which its page starts. */
async function pageDown<Item extends { number: number }>(
  { cursor, limit }: Paging,
  list: (upTo: number | undefined, take: number) => Promise<Item[]>,
): Promise<Page<Item>> {
  const items = await list(cursor ? Math.min(Number(cursor), MAX_NUMBER) : undefined, limit + 1);
  return { items: items.slice(0, limit), nextCursor: items[limit]?.number.toString() ?? null };
}
