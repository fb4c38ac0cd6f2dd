import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import { printLink } from "./members";

export async function list({ json }: JsonOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.organisations.list.query());
  const rows = items.map(({ id, name, role, current }) => [id, name, role, current ? "in use" : ""]);
  if (json) printJson(items);
  else print(table([["ID", "NAME", "YOUR ROLE"], ...rows]));
  return EXIT.ok;
}

export function create(name: string, { owner, json }: JsonOption & { owner?: string }): Promise<number> {
  return withConnection(async (connection) => {
    const made = await connection.api.organisations.create.mutate({ name, owner });
    if (json) printJson(made);
    else {
      tell(`Created ${made.name}. On the server, BELAY_ORGANISATION=${made.id} makes a command work in it.`);
      if (made.invitation) printLink(connection, made.invitation);
    }
    return EXIT.ok;
  });
}

export async function rename(name: string, { json }: JsonOption): Promise<number> {
  const renamed = await withConnection(({ api }) => api.organisations.rename.mutate({ name }));
  if (json) printJson(renamed);
  else print(`${renamed.id} is now named ${renamed.name}.`);
  return EXIT.ok;
}
