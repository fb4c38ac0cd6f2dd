import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readAge } from "@/server/retention/age";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { collect, localMinute, show } from "./lists";

export function create(runId: string, { json, expires }: JsonOption & { expires?: string }): Promise<number> {
  const expiresInSeconds = expires === undefined ? undefined : secondsIn(expires);
  return withConnection(async ({ api, publicUrl, settings }) => {
    const link = await api.receipts.share.mutate({ runId, expiresInSeconds });
    const origin = publicUrl ?? settings.env.BELAY_PUBLIC_URL?.trim().replace(/\/$/, "");
    const url = origin ? origin + link.path : null;
    if (json) printJson({ ...link, url });
    else {
      print(url ?? link.path);
      if (!url) tell('Belay is not running. Put the address that "belay up" prints before this path.');
      tell(`Anyone who has it can read this receipt. "belay share revoke ${runId} ${link.id}" ends it.`);
    }
    return EXIT.ok;
  });
}

function secondsIn(age: string): number {
  const ms = readAge(age);
  if (ms) return ms / 1000;
  throw new BelayError(
    "bad_input",
    `--expires: "${oneLine(age, 40)}" is not an age. Write a whole number above 0 and one of s, min, h, d, w and y, such as 30d.`,
  );
}

export async function list(runId: string, { json }: JsonOption): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.receipts.links.query({ runId, ...page }), Infinity),
  );
  return show(items, json, "The receipt has no links.", ["LINK", "STATE", "CREATED", "EXPIRES", "BY"], (link) => [
    link.id,
    link.state,
    localMinute(link.createdAt),
    link.expiresAt ? localMinute(link.expiresAt) : "never",
    oneLine(link.createdBy),
  ]);
}

export async function revoke(runId: string, id: string, { json }: JsonOption): Promise<number> {
  const link = await withConnection(({ api }) => api.receipts.revokeLink.mutate({ runId, id }));
  if (json) printJson(link);
  else print(`Revoked ${id}.`);
  return EXIT.ok;
}
