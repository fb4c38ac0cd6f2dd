import { z } from "zod";
import { findUpload } from "@/server/journal/uploads";
import type { Upload } from "@/server/run/upload";
import { MAX_STAGES } from "@/server/workflow/definition";
import { directory, id, storableText } from "./inputs";
import type { Context } from "./trpc";

/** The fields that say where a contract's files are: in a folder of the server, or in an upload. */
export const contractFiles = { directory: directory.optional(), upload: id.optional() };

export const stageFiles = z
  .record(storableText.max(4096), storableText)
  .refine((files) => Object.keys(files).length <= MAX_STAGES, `must hold at most ${MAX_STAGES} files`)
  .optional()
  .describe("For a workflow: the text of each file that a stage names as its contract, by that name.");

export async function uploadOf({ journal, caller }: Context, upload: string | undefined): Promise<Upload | undefined> {
  return upload === undefined ? undefined : findUpload(journal.database, caller.organisationId, upload);
}
