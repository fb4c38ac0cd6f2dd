import { isUtf8 } from "node:buffer";
import { isCancel, password } from "@clack/prompts";
import type { Command } from "commander";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { MAX_SECRET_BYTES, SECRET_NAME } from "@/server/secrets/limits";
import { checkedValue } from "@/server/secrets/value";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

const NO_HOSTS = "no host (it only checks callback signatures)";

export function list({ json, project }: JsonOption & ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.secrets.list.query({ project });
    const rows = items.map(({ name, hosts, savedAt, savedBy }) => [
      name,
      hosts.join(", ") || NO_HOSTS,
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
  const written = process.stdin.isTTY
    ? await password({ message: `The value of ${name}`, output: process.stderr })
    : await pipedText(name);
  if (isCancel(written)) return EXIT.interrupted;
  const value = checkedValue(written, name);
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

async function pipedText(name: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    // Enough to be refused for its size, however much follows.
    if (bytes.length > 2 * MAX_SECRET_BYTES) return bytes.toString();
  }
  if (isUtf8(bytes)) return bytes.toString();
  throw new BelayError(
    "bad_input",
    `The value of ${name} is not UTF-8 text. Save it as UTF-8, or encode it in base64.`,
  );
}
