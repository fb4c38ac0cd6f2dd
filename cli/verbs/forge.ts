import type { ForgeView } from "@/server/api/routers/forges";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { FORGE_KINDS, kindAt, type ForgeKind } from "@/server/project/forges";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { printResult, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readSecretValue } from "../secret-value";
import { show } from "./lists";

type Options = JsonOption & ProjectOption;
type Grants = Options & { merge?: boolean; targets?: string };

const HEADER = ["NAME", "KIND", "AS", "TARGETS", "MERGES", "WEBHOOK", "REPOSITORY"];

export async function list({ json, project }: Options): Promise<number> {
  const { items } = await withConnection(({ api }) => api.forges.list.query({ project }));
  return show(items, json, 'No forge connections yet. Add one with "belay forge add URL".', HEADER, rowOf);
}

export async function add(
  url: string,
  options: Grants & { kind?: ForgeKind; name?: string; forgeUrl?: string },
): Promise<number> {
  const { json, project, name, forgeUrl, merge, kind = kindAt(url) } = options;
  if (!kind) throw new BelayError("bad_input", `Say what runs there, with --kind ${FORGE_KINDS.join("|")}.`);
  const token = await readSecretValue("the token");
  if (token === undefined) return EXIT.interrupted;
  const input = { project, name, kind, url, forgeUrl, token, merge, targets: targetsOf(options) };
  const added = await withConnection(({ api }) => api.forges.add.mutate(input));
  const next = `To hear of its events, run "belay forge webhook ${added.name} --register".`;
  return printResult(
    json,
    added,
    `Connected ${added.repository} as ${added.name}, with the token of ${oneLine(added.login)}. ${next}`,
  );
}

export async function update(name: string | undefined, options: Grants & { token?: boolean }): Promise<number> {
  const { json, project, merge } = options;
  const token = options.token ? await readSecretValue("the token") : undefined;
  if (options.token && token === undefined) return EXIT.interrupted;
  const input = { project, name, token, merge, targets: targetsOf(options) };
  const updated = await withConnection(({ api }) => api.forges.update.mutate(input));
  return printResult(json, updated, table([HEADER, rowOf(updated)]));
}

export async function test(name: string | undefined, { json, project }: Options): Promise<number> {
  const result = await withConnection(({ api }) => api.forges.test.mutate({ project, name }));
  printResult(json, result, table(result.findings.map(({ status, text }) => [status, oneLine(text)])));
  return result.ok ? EXIT.ok : EXIT.notVerified;
}

export async function webhook(
  name: string | undefined,
  options: Options & { register?: boolean; rotate?: boolean },
): Promise<number> {
  const { json, project, register, rotate } = options;
  const hook = await withConnection(({ api }) => api.forges.webhook.mutate({ project, name, register, rotate }));
  if (hook.isRegistered && (register || rotate)) {
    return printResult(json, { ...hook, secret: undefined }, `The forge sends its events to ${hook.url}.`);
  }
  return printResult(json, hook, `Address  ${hook.url}\nSecret   ${hook.secret}`);
}

export async function remove(name: string, { json, project }: Options): Promise<number> {
  const removed = await withConnection(({ api }) => api.forges.remove.mutate({ project, name }));
  if (removed.leftOver) tell(`belay: warning: ${oneLine(removed.leftOver)}`);
  return printResult(json, removed, `Removed ${removed.name}.`);
}

function targetsOf({ targets }: Grants): string[] | undefined {
  return targets?.split(/[\s,]+/).filter(Boolean);
}

function rowOf({ name, kind, login, targets, defaultBranch, merge, registeredUrl, url }: ForgeView): string[] {
  const cells = [
    name,
    kind,
    login,
    targets.join(",") || defaultBranch,
    merge ? "yes" : "no",
    registeredUrl ? "registered" : "-",
    url,
  ];
  return cells.map((cell) => oneLine(cell));
}
