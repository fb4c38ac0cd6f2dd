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
    override({ zodSchema, jsonSchema }) {
      // A pattern loses its flags in JSON Schema, and would then refuse what Belay takes.
      const patterns = (zodSchema._zod.def.checks ?? []).map(
        (check) => (check._zod.def as { pattern?: RegExp }).pattern,
      );
      if (patterns.some((pattern) => pattern?.flags)) delete jsonSchema.pattern;
    },
  });
  return schema;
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
