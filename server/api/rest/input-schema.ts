import { z } from "zod";
import { branchesOf, schemaIn, type Schema } from "./schema";

export interface Fields {
  properties: Record<string, Schema>;
  required: string[];
}

/** The fields that a procedure takes. tRPC merges what each of its parsers makes of the one input. */
export function fieldsOf(parsers: unknown[]): Fields {
  const parts = parsers.map((parser) => objectOf(jsonSchemaOf(parser as z.ZodType)));
  return {
    properties: Object.assign({}, ...parts.map(({ properties }) => properties)),
    required: [...new Set(parts.flatMap(({ required }) => required))],
  };
}

export function jsonSchemaOf(parser: z.ZodType): Schema {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(parser, {
    io: "input",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => loosen(jsonSchema, zodSchema._zod.def.checks ?? []),
  });
  return schema;
}

/** Says in words the bounds that JSON Schema would get wrong: a pattern with flags, and any that holds after trimming. */
function loosen(schema: Schema, checks: z.core.$ZodCheck<never>[]): void {
  const definitions = checks.map((check) => check._zod.def as { check: string; pattern?: RegExp });
  const isTidied = definitions.some(({ check }) => check === "overwrite");
  const pattern = definitions.find((each) => each.pattern && (isTidied || each.pattern.flags))?.pattern;
  const most = isTidied ? schema.maxLength : undefined;
  if (pattern) delete schema.pattern;
  if (most !== undefined) delete schema.maxLength;
  const words = [
    schema.description,
    most && `At most ${most} characters, once trimmed.`,
    pattern && `Matches ${pattern}.`,
  ];
  if (pattern || most) schema.description = words.filter(Boolean).join(" ");
}

/** Of a union of objects, every field that one of them has. Only those that all of them need are required. */
function objectOf(schema: Schema): Fields {
  const objects = branchesOf(schema).filter(({ type }) => type === "object");
  if (objects.length === 0) throw new Error("A procedure's input must be an object, so that REST can name its fields.");
  const names = [...new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const propertyOf = (name: string): Schema => {
    const anyOf = objects.flatMap(({ properties = {} }) => (name in properties ? [schemaIn(properties[name])] : []));
    return anyOf.length === 1 ? anyOf[0]! : { anyOf };
  };
  return {
    properties: Object.fromEntries(names.map((name) => [name, propertyOf(name)])),
    required: names.filter((name) => objects.every(({ required }) => required?.includes(name))),
  };
}
