import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import {
  getDocument,
  listDocuments,
  removeDocument,
  saveDocument,
  supersedeDocument,
} from "@/server/knowledge/documents";
import type { Library } from "@/server/knowledge/library";
import { getSkill, projectSkills, removeSkill, saveSkill } from "@/server/knowledge/skills/project-skills";
import { DOCUMENT_STATUSES, MAX_LABEL_CHARACTERS, parseDocument } from "@/server/project/document";
import { NAME, NAME_RULE } from "@/server/project/skill";
import { admit } from "@/server/secrets/admit";
import { id, storableText } from "../inputs";
import { projectProcedure, router, type ProjectContext } from "../trpc";
import { onlyPaging, sliceOf } from "../whole-lists";

const MAX_VERSION = 2 ** 31 - 2;
const named = z.object({ name: id.trim().toLowerCase() });
const versioned = named.extend({ version: z.int().min(1).max(MAX_VERSION).optional() });
const basedOn = z.int().min(0).max(MAX_VERSION).optional();
const label = storableText.max(MAX_LABEL_CHARACTERS).optional();

const writtenDocument = z.object({
  name: z.string().trim().toLowerCase().regex(NAME, `must be ${NAME_RULE}`),
  text: storableText,
  title: label,
  owner: label,
  status: z.enum(DOCUMENT_STATUSES).optional(),
  basedOn,
});

const writtenSkill = z.object({
  text: storableText,
  files: z
    .array(z.object({ path: storableText, base64: z.base64(), executable: z.boolean().default(false) }))
    .optional(),
  folder: storableText.max(255).optional(),
  basedOn,
});

export const documentsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's documents." })
    .input(onlyPaging)
    .query(async ({ ctx, input }) => sliceOf(await listDocuments(libraryOf(ctx)), input, ({ name }) => name)),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one version of a document." })
    .input(versioned)
    .query(({ ctx, input }) => getDocument(libraryOf(ctx), input.name, input.version)),

  save: projectProcedure
    .meta({ needs: "author", summary: "Saves a version of a document." })
    .input(writtenDocument)
    .mutation(async ({ ctx, input }) => {
      const parsed = parseDocument(input.text, input);
      if (!parsed.ok) throw new BelayError("bad_input", parsed.problem);
      await refuseSecrets(ctx, "The document", parsed.document);
      return saveDocument(libraryOf(ctx), parsed.document, { by: ctx.caller.actor.name, basedOn: input.basedOn });
    }),

  supersede: projectProcedure
    .meta({ needs: "author", summary: "Marks a document as superseded." })
    .input(named.extend({ by: named.shape.name.optional() }))
    .mutation(({ ctx, input: { name, by } }) =>
      supersedeDocument(libraryOf(ctx), { name, successor: by, by: ctx.caller.actor.name }),
    ),

  remove: projectProcedure
    .meta({ needs: "author", summary: "Removes a document with all its versions." })
    .input(named)
    .mutation(async ({ ctx, input: { name } }) => {
      await removeDocument(libraryOf(ctx), name);
      return { name };
    }),
});

export const skillsRouter = router({
  list: projectProcedure
    .meta({ needs: "viewer", summary: "Lists a project's skills." })
    .input(onlyPaging)
    .query(async ({ ctx, input }) => sliceOf(await projectSkills(libraryOf(ctx)), input, ({ name }) => name)),

  get: projectProcedure
    .meta({ needs: "viewer", summary: "Gives one version of a skill." })
    .input(versioned)
    .query(({ ctx, input }) => getSkill(libraryOf(ctx), input.name, input.version)),

  save: projectProcedure
    .meta({ needs: "author", summary: "Saves a version of a skill." })
    .input(writtenSkill)
    .mutation(async ({ ctx, input }) => {
      const contents = input.files?.map(({ path, base64 }) => [path, Buffer.from(base64, "base64").toString()]);
      await refuseSecrets(ctx, "The skill", [input.text, contents]);
      return saveSkill(libraryOf(ctx), input, ctx.caller.actor.name);
    }),

  remove: projectProcedure
    .meta({ needs: "author", summary: "Removes a skill with all its versions." })
    .input(named)
    .mutation(async ({ ctx, input: { name } }) => {
      await removeSkill(libraryOf(ctx), name);
      return { name };
    }),
});

function libraryOf({ journal, projectId }: ProjectContext): Library {
  return { database: journal.database, projectId };
}

async function refuseSecrets(context: ProjectContext, what: string, data: unknown): Promise<void> {
  const admission = await admit(
    { settings: context.settings, ...libraryOf(context) },
    { author: context.caller.actor },
  );
  admission.refuseSecretsIn(what, data);
}
