import { contractJsonSchema } from "./json-schema";

/** The forms that a field may take, read from the contract's JSON Schema. A field may have several. */
export interface Outline {
  description: string;
  /** It is a list of these, which may be written as its only item. */
  item?: Outline;
  /** It may be a map with these keys. */
  fields?: Record<string, Outline>;
  required?: string[];
  /** Exactly one of these keys says what kind of item it is. */
  kinds?: string[];
  /** It may be a map with keys of the author's choice. */
  entry?: Outline;
  isScalar?: boolean;
  /** All that the scalar may be. */
  choices?: string[];
}

interface JsonSchema {
  description?: string;
  type?: string | string[];
  enum?: unknown[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
}

let outline: Outline | undefined;

export function contractOutline(): Outline {
  return (outline ??= outlineOf(contractJsonSchema()));
}

/** The outline of one item of the field under these keys, or of the field itself if it is no list. */
export function outlineAt(keys: string[]): Outline | undefined {
  return keys.reduce<Outline | undefined>((parent, key) => {
    const field = fieldOf(parent, key) ?? parent?.entry;
    return field?.item ? { ...field.item, description: field.description } : field;
  }, contractOutline());
}

export function fieldOf(parent: Outline | undefined, key: string): Outline | undefined {
  const name = key.trim().toLowerCase();
  return parent?.fields && Object.hasOwn(parent.fields, name) ? parent.fields[name] : undefined;
}

/** The fields that a map with these keys could still be given. An item is of one kind only. */
export function missingFields(outline: Outline | undefined, present: string[]): [string, Outline][] {
  const { fields = {}, kinds = [] } = outline ?? {};
  const taken = kinds.some((kind) => present.includes(kind)) ? [...present, ...kinds] : present;
  return Object.entries(fields).filter(([key]) => !taken.includes(key));
}

function outlineOf(schema: JsonSchema): Outline {
  // Descriptions link to pages of the manual, which an editor does not have.
  const description = (schema.description ?? "").replace(/\[([^\]]+)\]\([^)]+\)/g, "$1");
  const forms = schema.anyOf?.map(outlineOf) ?? [formOf(schema)];
  const isFree = forms.some((form) => form.isScalar && !form.choices);
  const merged: Outline = Object.assign({}, ...forms, { description });
  if (merged.item) return { description, item: merged.item };
  return isFree ? { ...merged, choices: undefined } : merged;
}

function formOf({
  type,
  items,
  properties,
  required,
  oneOf,
  additionalProperties,
  enum: choices,
}: JsonSchema): Omit<Outline, "description"> {
  if (type === "array") return { item: outlineOf(items ?? {}) };
  if (properties) {
    const fields = Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, outlineOf(field)]));
    return { fields, required, kinds: oneOf?.flatMap((kind) => kind.required ?? []) };
  }
  if (type === "object")
    return { entry: outlineOf(typeof additionalProperties === "object" ? additionalProperties : {}) };
  // With no type it is data of any shape, such as a part of an inline JSON Schema.
  if (type === undefined) return {};
  return {
    isScalar: true,
    choices: type === "boolean" ? ["true", "false"] : choices && [...new Set(choices.map(String))],
  };
}
