import { oneLine } from "@/server/base/visible";
import { placeOf } from "@/server/run/follow-up";
import { commentIn } from "../comment-text";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { show } from "./lists";

export async function add(runId: string, written: string, { json }: JsonOption): Promise<number> {
  const comment = await withConnection(({ api }) => api.reviews.comment.mutate({ runId, ...commentIn(written) }));
  if (json) printJson(comment);
  else print(`Stored ${comment.id}. "belay request-changes ${runId}" hands it to a follow-up.`);
  return EXIT.ok;
}

export async function list(runId: string, { json }: JsonOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.reviews.comments.query({ runId }));
  return show(items, json, "Nobody has commented.", ["COMMENT", "BY", "ON", "TEXT"], ({ id, by, text, ...at }) => {
    const place = placeOf({ text, path: at.path ?? undefined, line: at.line ?? undefined }) || "the result";
    return [id, oneLine(by), oneLine(at.side === "old" ? `${place} (removed)` : place), oneLine(text)];
  });
}

export async function remove(runId: string, id: string, { json }: JsonOption): Promise<number> {
  const deleted = await withConnection(({ api }) => api.reviews.deleteComment.mutate({ runId, id }));
  if (json) printJson(deleted);
  else print(`Deleted ${id}.`);
  return EXIT.ok;
}
