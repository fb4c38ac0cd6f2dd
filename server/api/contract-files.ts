import { findUpload } from "@/server/journal/uploads";
import type { Upload } from "@/server/run/upload";
import { directory, id } from "./inputs";
import type { Context } from "./trpc";

/** The fields that say where a contract's files are: in a folder of the server, or in an upload. */
export const contractFiles = { directory: directory.optional(), upload: id.optional() };

export async function uploadOf({ journal, caller }: Context, upload: string | undefined): Promise<Upload | undefined> {
  return upload === undefined ? undefined : findUpload(journal.database, caller.organisationId, upload);
}
