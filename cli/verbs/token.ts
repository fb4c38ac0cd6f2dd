import type { TokenView } from "@/server/api/routers/tokens";
import type { Role } from "@/server/base/roles";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { collect, show } from "./lists";

interface CreateOptions extends JsonOption {
  role?: Role;
  project?: string;
  readOnly?: boolean;
  expires?: string;
  for?: string;
}

const HEADER = ["ID", "NAME", "MAY", "MADE BY", "EXPIRES", "LAST USED"];

export async function create(name: string, { json, expires, for: member, ...terms }: CreateOptions): Promise<number> {
  const made = await withConnection(({ api }) =>
    api.tokens.create.mutate({ name, expiresIn: expires, member, ...terms }),
  );
  if (json) printJson(made);
  else print(made.token);
  return EXIT.ok;
}

export async function list({ json, all }: JsonOption & { all?: boolean }): Promise<number> {
  const status = all ? "all" : "live";
  const items = await withConnection(({ api }) =>
    collect((page) => api.tokens.list.query({ ...page, status }), Infinity),
  );
  return show(items, json, 'No tokens. "belay token create NAME" makes one.', HEADER, rowOf);
}

export async function revoke(id: string, { json }: JsonOption): Promise<number> {
  const { revoked } = await withConnection(({ api }) => api.tokens.revoke.mutate({ id }));
  if (json) printJson({ revoked });
  else print(revoked.length > 0 ? `Revoked ${revoked.join(", ")}.` : `${id} was already revoked.`);
  return EXIT.ok;
}

function rowOf({ id, name, role, projectId, readOnly, madeBy, status, expiresAt, lastUsedAt }: TokenView): string[] {
  const may = [role, readOnly && "read-only", projectId && `in ${projectId}`].filter(Boolean).join(", ");
  return [id, name, may, madeBy ?? "", status === "live" ? (expiresAt ?? "never") : status, lastUsedAt ?? ""];
}
