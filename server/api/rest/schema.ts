import type { z } from "zod";

export type Schema = z.core.JSONSchema.JSONSchema;

export const COMPONENTS = "#/components/schemas/";

/** What the compiler says of the routers' results. `npm run build` writes it. */
export interface ResultSchemas {
  /** By procedure. For a subscription, that of one event's data. */
  results: Record<string, Schema>;
  named: Record<string, Schema>;
}

/** The schema's alternatives, however deeply they are nested. */
export function branchesOf(schema: Schema): Schema[] {
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return branches.flatMap(branchesOf);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

/** `true`, which allows anything, is written `{}`. */
export function schemaIn(value: unknown): Schema {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Schema) : {};
}
