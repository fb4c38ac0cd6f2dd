import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ensureApiBuilt, RESULT_SCHEMAS } from "@/server/machine/api-build";
import { packageRoot } from "@/server/machine/package-root";
import { openApiDocument } from "../rest/openapi";
import type { ResultSchemas } from "../rest/schema";
import type { Exchange, Site } from "./exchange";

export const OPENAPI_PATH = "/api/openapi.json";

/** A failure is kept too, or anyone could keep the compiler running. */
const documents = new WeakMap<Site, Promise<string>>();

export async function serveOpenApi(site: Site, { response }: Exchange): Promise<void> {
  const document = documents.get(site) ?? documentOf(site);
  documents.set(site, document);
  const text = await document;
  response.writeHead(200, { "content-type": "application/json", "cache-control": "no-cache" }).end(text);
}

async function documentOf({ publicUrl }: Site): Promise<string> {
  await ensureApiBuilt();
  const read = async <Value>(path: string): Promise<Value> =>
    JSON.parse(await readFile(join(packageRoot(), path), "utf8"));
  const { version } = await read<{ version: string }>("package.json");
  return JSON.stringify(openApiDocument(await read<ResultSchemas>(RESULT_SCHEMAS), { version, url: publicUrl }));
}
