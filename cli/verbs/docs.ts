import { parse } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import type { DocumentSummary } from "@/server/knowledge/documents";
import { MAX_DOCUMENT_BYTES, type DocumentStatus } from "@/server/project/document";
import { nameFrom } from "@/server/project/skill";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readProse } from "../written-file";

type Options = JsonOption & ProjectOption;

export async function list({ json, project }: Options): Promise<number> {
  const { items } = await withConnection(({ api }) => api.documents.list.query({ project }));
  const rows = items.map((each) => [
    each.name,
    String(each.version),
    standingOf(each),
    oneLine(each.owner, 40),
    oneLine(each.title, 80),
  ]);
  if (json) printJson(items);
  else if (items.length === 0) tell('The project has no documents. Add one with "belay docs save FILE".');
  else print(table([["DOCUMENT", "VERSION", "STATUS", "OWNER", "TITLE"], ...rows]));
  return EXIT.ok;
}

export async function show(name: string, { json, project, at }: Options & { at?: number }): Promise<number> {
  const document = await withConnection(({ api }) => api.documents.get.query({ name, version: at, project }));
  if (json) printJson(document);
  else {
    tell(`${describe(document)} Its owner is ${oneLine(document.owner)}.`);
    print(visible(document.body.trimEnd()));
  }
  return EXIT.ok;
}

export async function save(
  file: string,
  { json, ...given }: Options & { name?: string; title?: string; owner?: string; status?: DocumentStatus },
): Promise<number> {
  const text = await readProse(file, MAX_DOCUMENT_BYTES);
  const name = given.name ?? nameFrom(parse(file).name);
  if (name === "") throw new BelayError("bad_input", `No name can be made from ${file}. Give one with --name.`);
  const saved = await withConnection(({ api }) => api.documents.save.mutate({ ...given, name, text }));
  if (json) printJson(saved);
  else print(`${saved.changed ? "Saved." : "Nothing changed."} ${describe(saved)}`);
  if (!json && saved.status !== "current" && !given.status)
    tell('For agents to get this version, save it with "--status current".');
  return EXIT.ok;
}

export async function supersede(name: string, { json, ...given }: Options & { by?: string }): Promise<number> {
  const saved = await withConnection(({ api }) => api.documents.supersede.mutate({ ...given, name }));
  if (json) printJson(saved);
  else print(`${describe(saved)} No agent gets it any more.`);
  return EXIT.ok;
}

export async function remove(name: string, { json, project }: Options): Promise<number> {
  const removed = await withConnection(({ api }) => api.documents.remove.mutate({ name, project }));
  if (json) printJson(removed);
  else print(`Removed ${removed.name}.`);
  return EXIT.ok;
}

function describe(document: DocumentSummary): string {
  return `Version ${document.version} of ${document.name} is ${standingOf(document).replace(/^draft/, "a draft")}.`;
}

function standingOf({ status, supersededBy, version, currentVersion }: DocumentSummary): string {
  if (supersededBy) return `superseded by ${supersededBy}`;
  return currentVersion === null || currentVersion === version
    ? status
    : `${status} (version ${currentVersion} is current)`;
}
