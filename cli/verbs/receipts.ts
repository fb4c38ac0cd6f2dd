import { edgeOfLocalDay } from "@/server/base/local-day";
import { oneLine } from "@/server/base/visible";
import type { Review, Verdict } from "@/server/run/records";
import { withConnection } from "../connect";
import { tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, localMinute, show } from "./lists";

interface Options extends JsonOption, ProjectOption {
  verdict?: Verdict;
  review?: Review["decision"] | "none";
  agent?: string;
  path?: string;
  from?: string;
  to?: string;
  limit: number;
}

export async function receipts(words: string[], { json, limit, from, to, ...filters }: Options): Promise<number> {
  const text = words.join(" ");
  const search = { ...filters, text, from: edgeOfLocalDay(from, "start"), to: edgeOfLocalDay(to, "end") };
  const items = await withConnection(async ({ api }) => {
    // Each search files some of the receipts that wait, so asking again ends the wait even with no worker.
    const isIndexing = async (): Promise<boolean> =>
      (await api.receipts.search.query({ ...search, limit: 1 })).indexing;
    for (let round = 0; await isIndexing(); round += 1) if (round === 0) tell("Indexing earlier receipts…");
    return collect((page) => api.receipts.search.query({ ...search, ...page }), limit);
  });
  return show(
    items,
    json,
    "No receipt matches.",
    ["RUN", "VERDICT", "REVIEW", "FILES", "NOT VERIFIED", "FINISHED", "NAME"],
    (item) => [
      item.id,
      item.verdict ?? "",
      item.review ?? "",
      String(item.changed),
      String(item.notVerified),
      localMinute(item.finishedAt ?? item.createdAt),
      oneLine(item.name),
    ],
  );
}
