import { dirname, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { withConnection } from "../connect";
import { loadContract } from "../contract-file";
import { EXIT } from "../exit";
import { secretsToGive } from "../given-secrets";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

type Options = JsonOption & ProjectOption;

export function list(name: string | undefined, { json, project }: Options): Promise<number> {
  return withConnection(async ({ api }) => {
    const items = await everyItem<{ name?: string; version: number; runs: number; savedAt: string }>((cursor) =>
      name === undefined
        ? api.contracts.list.query({ project, cursor })
        : api.contracts.versions.query({ project, name, cursor }),
    );
    const rows = items.map((item) => [
      oneLine(item.name ?? name ?? ""),
      `${item.version}`,
      `${item.runs}`,
      item.savedAt,
    ]);
    if (name !== undefined && items.length === 0) {
      throw new BelayError(
        "not_found",
        `No contract is named "${oneLine(name, 100)}". "belay contracts list" shows them.`,
      );
    }
    if (json) printJson(items);
    else if (items.length === 0) tell('No contracts yet. "belay run FILE" or "belay contracts save FILE" adds one.');
    else print(table([["NAME", "VERSION", "RUNS", "SAVED"], ...rows]));
    return EXIT.ok;
  });
}

export async function save(file: string, { json, project }: Options): Promise<number> {
  const { text, report } = await loadContract(file);
  if (!report.valid) return EXIT.badInput;
  return withConnection(async (connection) => {
    const input = { contract: text, directory: dirname(resolve(file)), secrets: secretsToGive(connection, text) };
    const saved = await connection.api.contracts.save.mutate({ ...input, project });
    if (json) printJson(saved);
    else
      print(`${saved.isNew ? "Saved as" : "This text is already"} version ${saved.version} of ${oneLine(saved.name)}.`);
    return EXIT.ok;
  });
}

export function show(name: string, version: number | undefined, { json, project }: Options): Promise<number> {
  return withConnection(async ({ api }) => {
    const saved = await api.contracts.get.query({ project, name, version });
    if (json) printJson(saved);
    else printExactly(saved.text);
    return EXIT.ok;
  });
}

export function diff(
  name: string,
  from: number | undefined,
  to: number | undefined,
  options: Options,
): Promise<number> {
  return withConnection(async ({ api }) => {
    const compared = await api.contracts.diff.query({ project: options.project, name, from, to });
    if (options.json) printJson(compared);
    else printExactly(compared.patch);
    return EXIT.ok;
  });
}

/** A file gets the text itself, so that it is the same version when it is run. */
export function printExactly(text: string): void {
  process.stdout.write(process.stdout.isTTY ? visible(text) : text);
}

async function everyItem<Item>(
  page: (cursor: string | undefined) => Promise<{ items: Item[]; nextCursor: string | null }>,
  cursor?: string,
): Promise<Item[]> {
  const { items, nextCursor } = await page(cursor);
  return nextCursor === null ? items : [...items, ...(await everyItem(page, nextCursor))];
}
