import { writeFile } from "node:fs/promises";
import type { RunDeliveryView } from "@/server/automation/delivery/views";
import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Deliver } from "@/server/contract/deliver";
import type { DeliveryState } from "@/server/run/delivery";
import { withConnection, type Api, type Connection } from "../connect";
import { seeDelivered } from "../delivering";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, localMinute, show as showList } from "./lists";
import { workerIfAlone } from "./run";

const DETAIL_CHARACTERS = 80;

type DeliverOptions = JsonOption & Partial<Deliver> & { out?: string };

export function deliver(runId: string, { json, out, merge, ...terms }: DeliverOptions): Promise<number> {
  const { to = out === undefined ? "pull_request" : "patch" } = terms;
  if (out !== undefined && to !== "patch")
    throw new BelayError("bad_input", "--out is for a patch file. Give --to patch.");
  return withConnection(async (connection) => {
    const { api } = connection;
    const request = { ...terms, runId, to, ...(merge === false && { merge }) };
    const view = await seeThrough(connection, json, () => api.delivery.request.mutate(request));
    const file = view.hasPatch ? await savePatch(api, view.id, out) : undefined;
    if (json) printJson({ ...view, file });
    else print(file ? `Wrote ${oneLine(file)}. Take it with "git am --keep-cr" or "git apply".` : standing(view));
    return exitOf(view);
  });
}

export function retry(id: string, { json }: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    const view = await seeThrough(connection, json, () => connection.api.delivery.retry.mutate({ id }));
    if (json) printJson(view);
    else print(standing(view));
    return exitOf(view);
  });
}

export function abandon(id: string, { json, reason }: JsonOption & { reason?: string }): Promise<number> {
  return withConnection(async (connection) => {
    const view = await seeThrough(connection, json, () => connection.api.delivery.abandon.mutate({ id, reason }));
    if (json) printJson(view);
    else print(standing(view));
    return EXIT.ok;
  });
}

export async function deliveries(
  runId: string | undefined,
  { json, limit, ...filter }: JsonOption & ProjectOption & { state?: DeliveryState; limit: number },
): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.delivery.list.query({ ...page, ...filter, runId }), limit),
  );
  return showList(
    items,
    json,
    'No deliveries. Give a contract "deliver: pull_request", or try "belay deliver RUN".',
    ["DELIVERY", "STATE", "RUN", "ASKED", "WHAT", "DETAIL"],
    (item) => [
      item.id,
      item.state,
      item.runId,
      localMinute(item.createdAt),
      oneLine(item.url ?? item.what),
      oneLine(item.detail, DETAIL_CHARACTERS),
    ],
  );
}

export async function show(id: string, { json }: JsonOption): Promise<number> {
  const view = await withConnection(({ api }) => api.delivery.get.query({ id }));
  if (json) printJson(view);
  else print(`${standing(view)}\n\n${table(view.history.map(({ at, text }) => [localMinute(at), oneLine(text)]))}`);
  return EXIT.ok;
}

export async function patch(id: string): Promise<number> {
  const { base64 } = await withConnection(({ api }) => api.delivery.patch.query({ id }));
  process.stdout.write(Buffer.from(base64, "base64"));
  return EXIT.ok;
}

async function seeThrough(
  connection: Connection,
  quiet: boolean | undefined,
  ask: () => Promise<RunDeliveryView>,
): Promise<RunDeliveryView> {
  // First, so that a machine with no sandbox refuses before anything has changed.
  const work = await workerIfAlone(connection);
  const asked = await ask();
  const since = asked.history.at(-1)?.at;
  const views = await seeDelivered(connection, work, asked.runId, { quiet: quiet ?? false, since });
  return views.find(({ id }) => id === asked.id) ?? asked;
}

async function savePatch(api: Api, id: string, out: string | undefined): Promise<string> {
  const { name, base64 } = await api.delivery.patch.query({ id });
  await writeFile(out ?? name, Buffer.from(base64, "base64")).catch((error: unknown) => {
    throw new BelayError(
      "bad_input",
      `Cannot write the patch file (${messageOf(error)}). "belay delivery patch ${id}" prints it.`,
    );
  });
  return out ?? name;
}

function standing({ id, state, detail, url }: RunDeliveryView): string {
  return oneLine(`${id}: ${state.replace("_", " a ")}. ${detail} ${url ?? ""}`);
}

function exitOf({ state, waitsFor }: RunDeliveryView): number {
  if (state === "closed") return EXIT.notVerified;
  const isOffered = state === "open" && (waitsFor === "acceptance" || waitsFor === "forge");
  return isOffered || ["delivered", "merged", "reverted", "empty"].includes(state) ? EXIT.ok : EXIT.waiting;
}
