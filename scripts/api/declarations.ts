import type { ProcedureTypes, RouterTypes } from "./router-types";
import { typeText } from "./type-text";

const WHOLE = { depth: Infinity, comments: true };
const PROCEDURE_TYPES = {
  query: "trpc.TRPCQueryProcedure",
  mutation: "trpc.TRPCMutationProcedure",
  subscription: "trpc.TRPCSubscriptionProcedure",
};
const ROOT = "{ ctx: object; meta: object; errorShape: trpc.TRPCDefaultErrorShape; transformer: false }";

/** The router's type with nothing of the server in it, so that another project needs none of the server's types. */
export function routerDeclarations({ procedures, named }: RouterTypes): string {
  return [
    'import type * as trpc from "@trpc/server";',
    ...Object.entries(named).map(([name, schema]) => `export type ${name} = ${typeText(schema, WHOLE)};`),
    `export type AppRouter = trpc.TRPCBuiltRouter<${ROOT}, ${recordText(procedures, 0)}>;\n`,
  ].join("\n");
}

function recordText(procedures: ProcedureTypes[], level: number): string {
  const keyOf = ({ name }: ProcedureTypes): string | undefined => name.split(".")[level];
  const fields = [...new Set(procedures.map(keyOf))].map((key) => {
    const below = procedures.filter((procedure) => keyOf(procedure) === key);
    const isLeaf = below[0]?.name.split(".").length === level + 1;
    return `${JSON.stringify(key)}: ${isLeaf ? procedureText(below[0]!) : recordText(below, level + 1)};`;
  });
  return `{\n${fields.join("\n")}\n}`;
}

function procedureText({ kind, input: { schema, isOptional }, result }: ProcedureTypes): string {
  const input = schema ? typeText(schema, WHOLE) + (isOptional ? " | undefined" : "") : "void";
  const output =
    kind === "subscription" ? `AsyncIterable<${typeText(result, WHOLE)}, void, any>` : typeText(result, WHOLE);
  return `${PROCEDURE_TYPES[kind]}<{ input: ${input}; output: ${output}; meta: object }>`;
}
