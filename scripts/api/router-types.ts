import { join } from "node:path";
import { SymbolFlags, TypeFlags, type API, type Checker, type Project, type Type } from "typescript/sync";
import type { Schema } from "@/server/api/rest/schema";
import { TypeReader } from "./type-reader";

/** Where the types that zod infers are exported. */
const NAMING_FILES = /\/server\/(run|contract|policy|receipt)\/[\w-]+\.ts$/;

export interface ProcedureTypes {
  /** Such as `runs.start`. */
  name: string;
  kind: "query" | "mutation" | "subscription";
  input: { schema: Schema | undefined; isOptional: boolean };
  /** For a subscription, what it yields. */
  result: Schema;
}

export interface RouterTypes {
  procedures: ProcedureTypes[];
  named: Record<string, Schema>;
  /** Those that results refer to. */
  namedInResults: Record<string, Schema>;
}

/** Asks the compiler what each procedure takes and gives, so that no procedure has to say it twice. */
export function readRouterTypes(api: API, root: string): RouterTypes {
  const file = join(root, "server/api/router.ts");
  const program = api.createProgram([file], api.parseConfigFile(join(root, "tsconfig.json")).options);
  const project = program.getProject();
  const { checker } = project;
  const source = checker.getSymbolOfSourceFile(file);
  const router = source && checker.getMemberInModuleExports(source, "appRouter");
  if (!router) throw new Error(`${file} exports no appRouter.`);

  const reader = new TypeReader(checker, exportedNames(project));
  const found = proceduresIn(checker, fieldOf(checker, checker.getTypeOfSymbol(router), "_def", "record"), []);
  const withResults = found.map(({ name, definition }) => {
    const kind = reader.schemaOf(fieldOf(checker, definition, "type")).enum?.[0] as ProcedureTypes["kind"];
    const output = fieldOf(checker, definition, "$types", "output");
    const result = kind === "subscription" && output.isTypeReference() ? checker.getTypeArguments(output)[0]! : output;
    return { name, kind, definition, result: reader.schemaOf(result) };
  });
  const namedInResults = { ...reader.named };
  const procedures = withResults.map(({ definition, ...known }) => ({
    ...known,
    input: reader.placeOf(fieldOf(checker, definition, "$types", "input")),
  }));
  return { procedures, named: reader.named, namedInResults };
}

function proceduresIn(checker: Checker, record: Type, path: string[]): { name: string; definition: Type }[] {
  return checker.getPropertiesOfType(record).flatMap((field) => {
    const type = checker.getTypeOfSymbol(field);
    const definition = checker.getTypeOfPropertyOfType(type, "_def");
    if (definition) return [{ name: [...path, field.name].join("."), definition }];
    return proceduresIn(checker, type, [...path, field.name]);
  });
}

function fieldOf(checker: Checker, owner: Type, ...path: string[]): Type {
  return path.reduce((type, name) => {
    const field = checker.getTypeOfPropertyOfType(type, name);
    if (!field) throw new Error(`The router's type has no "${name}". Run "npm run typecheck".`);
    return field;
  }, owner);
}

function exportedNames({ program, checker }: Project): Map<number, string> {
  const files = program.getSourceFileNames().filter((file) => NAMING_FILES.test(file));
  const names = new Map<number, string>();
  for (const source of checker.getSymbolOfSourceFile(files.toSorted())) {
    for (const symbol of source ? checker.getExportsOfModule(source) : []) {
      if (!(symbol.flags & SymbolFlags.TypeAlias)) continue;
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const isRecord = type.flags & TypeFlags.Object && checker.getPropertiesOfType(type).length === 0;
      const isCommon = isRecord || checker.isArrayLikeType(type) || type.isClassOrInterface();
      if (!isCommon && !names.has(type.id)) names.set(type.id, symbol.name);
    }
  }
  return names;
}
