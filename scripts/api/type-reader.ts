import { ElementFlags, IndexKind, SymbolFlags, TypeFlags, type Checker, type Type } from "typescript/sync";
import { COMPONENTS, type Schema } from "@/server/api/rest/schema";

const ABSENT = TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never;
const ANYTHING = TypeFlags.Any | TypeFlags.Unknown;

/** Describes in JSON Schema what `JSON.stringify` makes of a value of a TypeScript type. */
export class TypeReader {
  readonly named: Record<string, Schema> = {};
  readonly #taken = new Map<number, string>();
  readonly #open = new Set<number>();

  /** `exported` names types by their id, since the compiler forgets the alias of one that zod inferred. */
  constructor(
    private readonly checker: Checker,
    private readonly exported: Map<number, string>,
  ) {}

  schemaOf(type: Type): Schema {
    if (type.isErrorType()) throw new Error('A procedure has a type that does not compile. Run "npm run typecheck".');
    if (type.flags & ANYTHING) return {};
    if (type.flags & ABSENT || type.flags & TypeFlags.Null) return { type: "null" };
    if (type.isStringLiteralType()) return { type: "string", enum: [type.value] };
    if (type.isNumberLiteralType()) return { type: "number", enum: [type.value] };
    if (type.isBooleanLiteralType()) return { type: "boolean", enum: [type.value] };
    if (type.flags & TypeFlags.StringLike) return { type: "string" };
    if (type.flags & TypeFlags.NumberLike) return { type: "number" };
    if (type.flags & TypeFlags.BigIntLike) throw new Error("A procedure gives a bigint, which JSON cannot hold.");
    if (type.getSymbol()?.name === "Date") return { type: "string", format: "date-time" };
    return this.#onceOf(type);
  }

  /** As `schemaOf`, for a place where `undefined` means that the value is left out. */
  placeOf(type: Type): { schema: Schema | undefined; isOptional: boolean } {
    const all = type.isUnionType() ? type.getTypes() : [type];
    const present = all.filter((each) => !(each.flags & ABSENT));
    const isOptional = present.length < all.length || Boolean(type.flags & ANYTHING);
    if (present.length === all.length) return { schema: this.schemaOf(type), isOptional };
    return { schema: present.length > 0 ? this.#unionOf(present) : undefined, isOptional };
  }

  /** A type with a name, or one that holds itself, is described once and referred to. */
  #onceOf(type: Type): Schema {
    const { id } = type;
    if (this.#open.has(id) && !this.#taken.has(id)) this.#take(id, type.getAliasSymbol()?.name ?? "Nested");
    if (!this.#taken.has(id)) {
      const name = this.exported.get(id) ?? ownNameOf(type);
      if (name) this.#take(id, name);
      this.#open.add(id);
      const schema = type.isUnionType() ? this.#unionOf(type.getTypes()) : this.#structureOf(type);
      this.#open.delete(id);
      const taken = this.#taken.get(id);
      if (taken === undefined) return schema;
      this.named[taken] = schema;
    }
    return { $ref: COMPONENTS + this.#taken.get(id) };
  }

  #take(id: number, wanted: string): void {
    let name = wanted;
    for (let count = 2; name in this.named; count += 1) name = `${wanted}${count}`;
    this.named[name] = {};
    this.#taken.set(id, name);
  }

  #unionOf(types: readonly Type[]): Schema {
    const enums = new Map<unknown, Schema>();
    const others = new Map<string, Schema>();
    for (const schema of types.map((type) => this.schemaOf(type))) {
      if (!schema.enum) others.set(JSON.stringify(schema), schema);
      else enums.set(schema.type, { ...schema, enum: [...(enums.get(schema.type)?.enum ?? []), ...schema.enum] });
    }
    if (enums.get("boolean")?.enum?.length === 2) enums.set("boolean", { type: "boolean" });
    const isNull = (schema: Schema): number => Number(schema.type === "null");
    const anyOf = [...enums.values(), ...others.values()].toSorted((one, other) => isNull(one) - isNull(other));
    return anyOf.length === 1 ? anyOf[0]! : { anyOf };
  }

  #structureOf(type: Type): Schema {
    const { checker } = this;
    if (type.isTupleType()) {
      const items = checker.getTypeArguments(type);
      const isFixed = type.getTarget().elementFlags.every((flags) => flags === ElementFlags.Required);
      if (items.length === 0) return { type: "array", maxItems: 0 };
      // Many OpenAPI tools cannot read `prefixItems`.
      const length = isFixed && { minItems: items.length, maxItems: items.length };
      return { type: "array", items: this.#unionOf(items), ...length };
    }
    if (checker.isArrayLikeType(type)) {
      const item = checker.getIndexTypeOfType(type, IndexKind.Number);
      return !item || item.flags & TypeFlags.Never
        ? { type: "array", maxItems: 0 }
        : { type: "array", items: this.schemaOf(item) };
    }
    const primitive = type.isIntersectionType() && type.getTypes().find((part) => part.flags & TypeFlags.StringLike);
    return primitive ? this.schemaOf(primitive) : this.#objectOf(type);
  }

  #objectOf(type: Type): Schema {
    const { checker } = this;
    const properties: Record<string, Schema> = {};
    const required: string[] = [];
    for (const field of checker.getPropertiesOfType(type)) {
      if (field.flags & SymbolFlags.Method || field.escapedName.startsWith("__@")) continue;
      const { schema, isOptional } = this.placeOf(checker.getTypeOfSymbol(field));
      if (!schema) continue;
      const description = checker.getDocumentationCommentOfSymbol(field).replace(/\s+/g, " ").trim();
      properties[field.name] = description ? { ...schema, description } : schema;
      if (!isOptional && !(field.flags & SymbolFlags.Optional)) required.push(field.name);
    }
    const rest = checker.getIndexTypeOfType(type, IndexKind.String);
    return {
      type: "object",
      ...(Object.keys(properties).length > 0 && { properties }),
      ...(required.length > 0 && { required }),
      ...(rest && { additionalProperties: this.placeOf(rest).schema ?? false }),
    };
  }
}

/** Of an interface or an alias that takes no type arguments. */
function ownNameOf(type: Type): string | undefined {
  if (type.isClassOrInterface()) return type.getSymbol()?.name;
  const alias = type.getAliasSymbol();
  return alias && type.getAliasTypeArguments().length === 0 ? alias.name : undefined;
}
