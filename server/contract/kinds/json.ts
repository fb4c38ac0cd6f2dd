import { z } from "zod";
import { filePattern } from "../fields";
import { readLiteralPath } from "../names";
import { Refusal, scalar } from "../scalar";
import { inlineSchema } from "../shapes";

function readSchemaPath(text: string): string | Refusal {
  if (text.startsWith("{")) return new Refusal("this schema is read as text. Remove the quotes or the | before it.");
  if (/^\w+:\/\//.test(text)) return new Refusal("a schema is never fetched. Commit it, and give its path.");
  return readLiteralPath(text);
}

export const writtenJson = z.strictObject({
  path: filePattern.describe("A path or glob. Every file that matches is checked, and there must be one."),
  schema: z
    .union([scalar(readSchemaPath), inlineSchema])
    .describe("The schema itself, or the path of a JSON or YAML schema in the base."),
});

export const jsonCheckSchema = z.object({
  kind: z.literal("json"),
  path: z.string(),
  /** Text is a path in the base. */
  schema: z.union([z.string(), z.record(z.string(), z.unknown())]),
});
export type JsonCheck = z.infer<typeof jsonCheckSchema>;

export function normaliseJson(written: z.output<typeof writtenJson>): JsonCheck {
  return { kind: "json", ...written };
}

export function describeJson({ path, schema }: JsonCheck): string {
  return `json ${path} matches the schema ${typeof schema === "string" ? `${schema}, as the base has it` : JSON.stringify(schema)}`;
}
