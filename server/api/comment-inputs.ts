import { posix } from "node:path";
import { z } from "zod";
import { reason, storableText } from "./inputs";

const path = storableText
  .min(1)
  .max(4096)
  .transform((text) => posix.normalize(text))
  .refine((text) => !/^(\/|\.\.(\/|$))/.test(text), "must be a path in the workspace, such as src/a.ts");

export const commentFields = {
  text: reason.transform((text) => text.replaceAll("\r\n", "\n")),
  path: path.optional(),
  line: z.int().min(1).optional(),
};

export function isPlaced({ path: file, line }: { path?: string | undefined; line?: number | undefined }): boolean {
  return line === undefined || file !== undefined;
}

export const LINE_NEEDS_PATH = "a line needs a path";
