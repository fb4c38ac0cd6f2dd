import { COMPONENTS, schemaIn, type Schema } from "@/server/api/rest/schema";

export interface Printing {
  /** How many levels of objects show their fields. */
  depth: number;
  comments: boolean;
}

/** A schema as a TypeScript type. */
export function typeText(schema: Schema, printing: Printing): string {
  if (schema.$ref) return schema.$ref.slice(COMPONENTS.length);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const types = Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : undefined;
  const branches = schema.anyOf ?? schema.oneOf ?? types;
  if (branches) return [...new Set(branches.map((branch) => typeText(branch, printing)))].join(" | ");
  if (schema.type === "array") return arrayText(schema, printing);
  if (schema.type === "object") return objectText(schema, printing);
  return schema.type === "integer" ? "number" : String(schema.type ?? "unknown");
}

function arrayText({ items, prefixItems, maxItems }: Schema, printing: Printing): string {
  if (prefixItems) return `[${prefixItems.map((item) => typeText(schemaIn(item), printing)).join(", ")}]`;
  const item = maxItems === 0 ? "never" : typeText(schemaIn(items), printing);
  return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
}

function objectText({ properties, required = [], additionalProperties }: Schema, printing: Printing): string {
  const inner = { ...printing, depth: printing.depth - 1 };
  const rest = additionalProperties && `{ [key: string]: ${typeText(schemaIn(additionalProperties), inner)} }`;
  if (!properties) return rest || "object";
  if (printing.depth === 0) return "object";
  const fields = Object.entries(properties).map(([name, value]) => {
    const field = schemaIn(value);
    const comment =
      printing.comments && field.description ? `\n/** ${field.description.replaceAll("*/", "*\\/")} */\n` : "";
    const key = /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
    return `${comment}${key}${required.includes(name) ? "" : "?"}: ${typeText(field, inner)}`;
  });
  return `{ ${fields.join("; ")} }${rest ? ` & ${rest}` : ""}`;
}
