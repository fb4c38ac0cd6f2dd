import type { AuditView } from "@/server/api/routers/audit";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { withConnection, type Api } from "../connect";
import type { JsonOption } from "../output";
import { collect, show } from "./lists";

interface AuditOptions extends JsonOption {
  action?: string;
  actor?: string;
  target?: string;
  limit: string;
}

export async function audit({ json, limit, actor: who, ...filters }: AuditOptions): Promise<number> {
  if (!/^([1-9]\d*|all)$/.test(limit)) throw new BelayError("bad_input", '--limit takes a whole number, or "all".');
  const items = await withConnection(async ({ api }) => {
    const actor = who?.includes("@") ? await personAt(api, who) : who;
    const most = limit === "all" ? Infinity : Number(limit);
    return collect((page) => api.audit.list.query({ ...page, ...filters, actor }), most);
  });
  return show(items, json, "No entry matches.", ["WHEN", "WHO", "ACTION", "TARGET", "DETAIL"], rowOf);
}

async function personAt(api: Api, email: string): Promise<string> {
  const members = await collect((page) => api.members.list.query(page), Infinity);
  const member = members.find((each) => each.email === email.trim().toLowerCase());
  if (member) return member.userId;
  throw new BelayError("not_found", `${oneLine(email)} is not a member. For a former one, give the actor's id.`);
}

function rowOf({ at, actor, action, target, detail }: AuditView): string[] {
  const facts = Object.entries(detail).map(([name, value]) => `${name}=${value}`);
  const who = actor.kind === "token" ? `${actor.name} (token)` : actor.name;
  return [at, oneLine(who, 40), action, oneLine(target ?? "", 40), oneLine(facts.join(" "))];
}
