import { z } from "zod";
import { count, filePattern, optional } from "../fields";

export const writtenFile = z.union([
  filePattern,
  z.strictObject({
    path: filePattern.describe("A path, folder or glob. At least one file must match."),
    min_bytes: optional(count, "The least size of each file. Default: 1."),
  }),
]);

export const fileCheckSchema = z.object({ kind: z.literal("file"), path: z.string(), minBytes: z.number() });
export type FileCheck = z.infer<typeof fileCheckSchema>;

export function normaliseFile(written: z.output<typeof writtenFile>): FileCheck {
  const { path, min_bytes: minBytes = 1 } = typeof written === "string" ? { path: written } : written;
  return { kind: "file", path, minBytes };
}

export function describeFile({ path, minBytes }: FileCheck): string {
  return `file ${path} exists and ${minBytes === 1 ? "is not empty" : `has at least ${minBytes} bytes`}`;
}
