import { z } from "zod";

/** The forms in which a field of the written schema may be given. */
export interface Shapes {
  /** The schema of a list's items. */
  item?: z.ZodType;
  object?: z.ZodObject<Record<string, z.ZodType>>;
  record?: z.ZodRecord<z.ZodType<string>, z.ZodType>;
  scalar?: z.ZodType;
  inlineSchema?: true;
  inlineData?: true;
}

/** A JSON Schema inside the contract. Unlike everywhere else, its scalars have YAML's types. */
export const inlineSchema = z.record(z.string(), z.unknown());

/** Arguments of a tool. Their scalars have YAML's types too. */
export const inlineData = z.record(z.string(), z.unknown());

export interface Field {
  /** Its keys from the top, without list positions, such as `acceptance.run`. */
  path: string;
  schema: z.ZodType;
}

export function shapesOf(schema: z.ZodType): Shapes {
  if (schema === inlineSchema) return { inlineSchema: true };
  if (schema === inlineData) return { inlineData: true };
  if (schema instanceof z.ZodOptional) return shapesOf(schema.unwrap() as z.ZodType);
  if (schema instanceof z.ZodPipe && schema.in instanceof z.ZodUnion) return shapesOf(schema.in);
  if (schema instanceof z.ZodUnion) return Object.assign({}, ...(schema.options as z.ZodType[]).map(shapesOf));
  if (schema instanceof z.ZodArray) return { item: schema.element as z.ZodType };
  if (schema instanceof z.ZodObject) return { object: schema };
  if (schema instanceof z.ZodRecord) return { record: schema as Shapes["record"] };
  return { scalar: schema };
}

export function fieldPath(parent: string, key: string): string {
  return parent ? `${parent}.${key}` : key;
}

/** Every field under the schema, parents first. */
export function fieldsOf(schema: z.ZodType, parent = ""): Field[] {
  return Object.entries(shapesOf(schema).object?.shape ?? {}).flatMap(([key, child]) => {
    const path = fieldPath(parent, key);
    return [{ path, schema: child }, ...fieldsOf(child, path)];
  });
}
