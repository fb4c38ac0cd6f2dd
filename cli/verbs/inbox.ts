import { oneLine } from "@/server/base/visible";
import type { InboxKind } from "@/server/run/inbox";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { collect, localMinute, show } from "./lists";

const WHAT_CHARACTERS = 100;

const ANSWER_WITH: Record<InboxKind, string> = {
  effect: "belay settle ID --happened|--not-happened --reason TEXT",
  approval: "belay approvals ID, then belay approve ID or belay deny ID --reason TEXT",
  plan: "belay approvals ID, then belay approve ID or belay deny ID --reason TEXT",
  question: "belay answer ID TEXT",
  paused: "belay resume ID",
  cap: "belay project limits, or wait for the period to end",
  audit: "belay receipt ID, then belay autonomy uphold ID or belay autonomy reject ID --reason TEXT",
  delivery: "belay delivery retry ID, or belay delivery abandon ID",
  firing: "belay trigger retry ID or belay trigger dismiss ID",
  canary: "belay canary show ID, then belay canary promote, stop or dismiss",
  receipt: "belay receipt ID, then belay accept ID or belay reject ID --reason TEXT",
  memory: "belay memory accept ID or belay memory refuse ID",
  proposal: "belay proposals show ID, then belay proposals promote ID or belay proposals dismiss ID",
};

interface ListOptions extends JsonOption {
  kind?: InboxKind;
  mine?: boolean;
  assignee?: string;
  project?: string;
  limit?: number;
}

export async function list({ json, mine, limit = Infinity, ...filter }: ListOptions): Promise<number> {
  const wanted = { ...filter, ...(mine && { assignee: "me" }) };
  const items = await withConnection(({ api }) =>
    collect((page) => api.inbox.list.query({ ...page, ...wanted }), limit),
  );
  show(
    items,
    json,
    "Nothing waits for a person.",
    ["ID", "KIND", "RISK", "SINCE", "ASSIGNEE", "RUN", "WHAT"],
    (item) => [
      item.id,
      item.kind,
      item.risk ?? item.verdict ?? "",
      localMinute(item.since),
      oneLine(item.assignee?.email ?? ""),
      oneLine(item.runName ?? ""),
      oneLine(`${item.title}: ${item.gist}`, WHAT_CHARACTERS),
    ],
  );
  if (!json) for (const kind of new Set(items.map((item) => item.kind))) tell(`${kind}: ${ANSWER_WITH[kind]}`);
  return EXIT.ok;
}

export async function assign(id: string, who: string, { json }: JsonOption): Promise<number> {
  const assigned = await withConnection(({ api }) => api.inbox.assign.mutate({ id, assignee: who }));
  if (json) printJson(assigned);
  else print(`${id} is assigned to ${oneLine(assigned.assignee?.name ?? "nobody")}.`);
  return EXIT.ok;
}

export async function assignees({ json }: JsonOption): Promise<number> {
  const members = await withConnection(({ api }) => collect((page) => api.inbox.assignees.query(page), Infinity));
  return show(members, json, "There is no member who may answer.", ["E-MAIL", "NAME"], ({ email, name }) => [
    oneLine(email),
    oneLine(name),
  ]);
}
