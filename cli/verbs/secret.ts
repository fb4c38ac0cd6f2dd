import type { Command } from "commander";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { isTokenSecret } from "@/server/project/forges";
import { SECRET_NAME } from "@/server/secrets/limits";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readSecretValue } from "../secret-value";

const NO_HOSTS = "no host (it only checks callback signatures)";

export function list({ json, project }: JsonOption & ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.secrets.list.query({ project });
    const rows = items.map(({ name, hosts, savedAt, savedBy }) => [
      name,
      hosts.join(", ") || (isTokenSecret(name) ? "only its forge connection" : NO_HOSTS),
      `set on ${savedAt.slice(0, 10)} by ${oneLine(savedBy.name)}`,
    ]);
    if (json) printJson(items);
    else print(table(rows) || 'No secrets yet. Store one with "belay secret set NAME --host HOST".');
    for (const { problem } of items) if (problem) tell(`belay: warning: ${oneLine(problem)}`);
    return EXIT.ok;
  });
}

export async function set(
  name: string,
  { host: hosts = [], project }: ProjectOption & { host?: string[] },
  command: Command,
): Promise<number> {
  if (command.args.length > 1 || name.includes("=")) {
    const fix = "Pipe it in, or leave it out to be asked. Give each host a --host of its own.";
    throw new BelayError("bad_input", `A value is never an argument, which other users could read. ${fix}`);
  }
  if (!SECRET_NAME.test(name)) {
    throw new BelayError("bad_input", "A secret's name is up to 100 letters, digits and _, such as BILLING_KEY.");
  }
  const value = await readSecretValue(name);
  if (value === undefined) return EXIT.interrupted;
  return withConnection(async ({ api }) => {
    const saved = await api.secrets.set.mutate({ name, value, hosts, project });
    print(`Stored ${name}, for ${saved.hosts.join(", ") || NO_HOSTS}.`);
    return EXIT.ok;
  });
}

export function remove(name: string, { project }: ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    await api.secrets.remove.mutate({ name, project });
    print(`Removed ${name}.`);
    return EXIT.ok;
  });
}
