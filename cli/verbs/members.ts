import type { NewInvitation } from "@/server/api/routers/invitations";
import type { Role } from "@/server/base/roles";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import { collect, show } from "./lists";

const HOW_TO_INVITE = '"belay invitation create EMAIL --role ROLE" invites someone.';

export async function list({ json }: JsonOption): Promise<number> {
  const items = await withConnection(({ api }) => collect((page) => api.members.list.query(page), Infinity));
  const header = ["E-MAIL", "NAME", "ROLE", "JOINED"];
  return show(items, json, `No members. ${HOW_TO_INVITE}`, header, ({ email, name, role, joinedAt }) => [
    email,
    name,
    role,
    joinedAt.slice(0, 10),
  ]);
}

export async function setRole(id: string, role: Role, { json }: JsonOption): Promise<number> {
  const member = await withConnection(({ api }) => api.members.setRole.mutate({ id, role }));
  if (json) printJson(member);
  else print(`${member.email} now has the role ${role}.`);
  return EXIT.ok;
}

export async function remove(id: string, { json }: JsonOption): Promise<number> {
  const member = await withConnection(({ api }) => api.members.remove.mutate({ id }));
  if (json) printJson(member);
  else print(`Removed ${member.email}, and revoked their tokens.`);
  return EXIT.ok;
}

export async function listInvitations({ json }: JsonOption): Promise<number> {
  const items = await withConnection(({ api }) => collect((page) => api.invitations.list.query(page), Infinity));
  const header = ["E-MAIL", "ROLE", "INVITED BY", "EXPIRES"];
  return show(items, json, `No invitations. ${HOW_TO_INVITE}`, header, (each) => [
    each.email,
    each.role,
    each.invitedBy,
    each.expired ? "expired" : each.expiresAt,
  ]);
}

export function invite(email: string, { role, json }: JsonOption & { role: Role }): Promise<number> {
  return withConnection(async (connection) => {
    const invitation = await connection.api.invitations.create.mutate({ email, role });
    if (json) printJson(invitation);
    else printLink(connection, invitation);
    return EXIT.ok;
  });
}

export async function withdraw(id: string, { json }: JsonOption): Promise<number> {
  const invitation = await withConnection(({ api }) => api.invitations.withdraw.mutate({ id }));
  if (json) printJson(invitation);
  else print(`Withdrew the invitation to ${invitation.email}.`);
  return EXIT.ok;
}

export function printLink({ publicUrl, settings }: Connection, { email, role, expiresAt, path }: NewInvitation): void {
  const base = publicUrl ?? settings.env.BELAY_PUBLIC_URL?.trim().replace(/\/+$/, "") ?? "";
  const rest = base ? "" : " Belay is not running, so put its address in front.";
  tell(`Pass this link to ${email}, who joins as ${role}. It works once, until ${expiresAt}.${rest}`);
  print(base + path);
}
