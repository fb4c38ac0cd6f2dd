import { readFileSync } from "node:fs";
import { join } from "node:path";
import { API, ModuleKind, ScriptTarget } from "typescript/sync";
import { schemaIn, type ResultSchemas, type Schema } from "@/server/api/rest/schema";
import { RESULT_SCHEMAS } from "@/server/machine/api-build";
import { replaceFile } from "@/server/machine/build-step.mjs";
import { routerDeclarations } from "./declarations";
import { readRouterTypes, type ProcedureTypes } from "./router-types";

/** Writes what is made from the routers' types: the results' schemas, and the client that the package exports. */
export function buildApi(root: string): void {
  const api = new API({ cwd: root });
  try {
    const types = readRouterTypes(api, root);
    const schemas: ResultSchemas = {
      results: Object.fromEntries(types.procedures.map((procedure) => [procedure.name, sentOf(procedure)])),
      named: types.namedInResults,
    };
    const source = readFileSync(join(root, "server/api/client.ts"), "utf8");
    const options = { compilerOptions: { module: ModuleKind.ESNext, target: ScriptTarget.ES2022 } };
    const declared = api.transpileDeclaration(source, options).outputText.replace('"./router"', '"./router.js"');
    replaceFile(join(root, "dist/client/index.js"), api.transpileModule(source, options).outputText);
    replaceFile(join(root, "dist/client/index.d.ts"), `${declared}export type * from "./router.js";\n`);
    replaceFile(join(root, "dist/client/router.d.ts"), routerDeclarations(types));
    replaceFile(join(root, RESULT_SCHEMAS), JSON.stringify(schemas));
  } finally {
    api.close();
  }
}

/** The id of a tracked event travels beside its data. */
function sentOf({ kind, result }: ProcedureTypes): Schema {
  const isTracked =
    kind === "subscription" &&
    Object.keys(result.properties ?? {})
      .toSorted()
      .join() === "data,id";
  return isTracked ? schemaIn(result.properties?.data) : result;
}
