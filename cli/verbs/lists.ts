import type { Page } from "@/server/api/inputs";
import { oneLine } from "@/server/base/visible";
import { formatSpend } from "@/server/receipt/figures";
import { subjectOf } from "@/server/run/calls";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";

const PAGE = 200;

export async function collect<Item>(
  read: (page: { cursor: string | null; limit: number }) => Promise<Page<Item>>,
  most: number,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | null = null;
  do {
    const page: Page<Item> = await read({ cursor, limit: Math.min(PAGE, most - items.length) });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor !== null && items.length < most);
  return items;
}

export function show<Item>(
  items: Item[],
  json: boolean | undefined,
  empty: string,
  header: string[],
  row: (item: Item) => string[],
): number {
  if (json) printJson(items);
  else if (items.length === 0) tell(empty);
  else print(table([header, ...items.map(row)]));
  return EXIT.ok;
}

export function localMinute(at: string): string {
  return new Date(at).toLocaleString("sv").slice(0, 16);
}

export async function runs({ json, limit = Infinity }: JsonOption & { limit?: number }): Promise<number> {
  const items = await withConnection(({ api }) => collect((page) => api.runs.list.query(page), limit));
  return show(
    items,
    json,
    'No runs yet. Start one with "belay run FILE", or try "belay demo".',
    ["RUN", "STATE", "REVIEW", "COST", "CREATED", "NAME"],
    (run) => [
      run.id,
      run.verdict ?? (run.cap && run.status === "waiting" ? `waiting (${run.cap.period} cap)` : run.status),
      run.review ?? "",
      run.scripted ? "scripted model" : formatSpend(run.cost),
      localMinute(run.createdAt),
      run.name,
    ],
  );
}

export async function approvals({ json, all }: JsonOption & { all?: boolean }): Promise<number> {
  const status = all ? "all" : "pending";
  const items = await withConnection(({ api }) =>
    collect((page) => api.approvals.list.query({ ...page, status }), Infinity),
  );
  return show(
    items,
    json,
    "Nothing waits for an approval.",
    ["APPROVAL", "STATE", "RUN", "CALL", "WHY"],
    (approval) => [
      approval.id,
      approval.status,
      approval.runId,
      oneLine(`${approval.tool} ${subjectOf(approval.args)}`),
      oneLine(approval.reason),
    ],
  );
}
