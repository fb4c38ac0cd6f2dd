import { setTimeout as sleep } from "node:timers/promises";
import type { FiringView, TriggerView } from "@/server/automation/triggers/views";
import { oneLine, visible } from "@/server/base/visible";
import type { Problem } from "@/server/contract/findings";
import { formatProblem } from "@/server/contract/parse";
import type { FiringStatus } from "@/server/run/firings";
import { withConnection, type Connection } from "../connect";
import { readText } from "../contract-file";
import { EXIT } from "../exit";
import { givenParameters, type ParameterOptions } from "../given-parameters";
import { print, printJson, printResult, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal } from "../shutdown";
import { collect, localMinute, show as showList } from "./lists";
import { showSecret } from "./signing-secret";

type Options = JsonOption & ProjectOption;

const LOOK_EVERY_MS = 200;
export const NEEDS_A_SERVER = 'No server is running here, and only a worker fires triggers. Start one with "belay up".';

export async function list({ json, project }: Options): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.triggers.list.query({ ...page, project }), Infinity),
  );
  const header = ["TRIGGER", "STATE", "STARTS", "NEXT", "WAITING", "FAILED", "FIRES ON"];
  return showList(items, json, 'No triggers yet. Add one with "belay trigger save FILE".', header, (each) => [
    each.name,
    each.problem ? "cut off" : each.enabled ? "on" : "off",
    oneLine(`${each.starts.name} v${each.starts.version}`),
    each.nextFirings[0] ? localMinute(each.nextFirings[0]) : "",
    String(each.waiting),
    String(each.failed),
    oneLine(each.fires),
  ]);
}

export async function check(file: string, { json, project }: Options): Promise<number> {
  const trigger = await readText(file, "trigger");
  const report = await withConnection(({ api }) => api.triggers.check.mutate({ trigger, project }));
  tellProblems(file, report.problems);
  if (json) printJson(report);
  else if (report.valid) print([`${file} is valid.`, ...firingLines(report)].join("\n"));
  return report.valid ? EXIT.ok : EXIT.badInput;
}

export async function save(file: string, { json, project }: Options): Promise<number> {
  const trigger = await readText(file, "trigger");
  return withConnection(async ({ api, journal }) => {
    const { valid, problems } = await api.triggers.check.mutate({ trigger, project });
    tellProblems(file, problems);
    if (!valid) return EXIT.badInput;
    const saved = await api.triggers.save.mutate({ trigger, project });
    if (journal) tell(NEEDS_A_SERVER);
    if (json) return printResult(json, saved, "");
    tell([`${saved.isNew ? "Added" : "Changed"} ${saved.name}.`, ...standingLines(saved)].join("\n"));
    if (saved.secret) showSecret(saved.secret);
    return EXIT.ok;
  });
}

export async function show(name: string, { json, project }: Options): Promise<number> {
  const trigger = await withConnection(({ api }) => api.triggers.get.query({ name, project }));
  if (!json) tell(`${standingLines(trigger).join("\n")}\n`);
  return printResult(json, trigger, (process.stdout.isTTY ? visible(trigger.text) : trigger.text).trimEnd());
}

export const turnOn = (name: string, options: Options): Promise<number> => turn(name, true, options);
export const turnOff = (name: string, options: Options): Promise<number> => turn(name, false, options);

export async function fire(name: string, options: Options & ParameterOptions): Promise<number> {
  const input = { name, project: options.project, parameters: await givenParameters(options) };
  return withConnection(async (connection) =>
    seeThrough(connection, await connection.api.triggers.fire.mutate(input), options),
  );
}

export function retry(id: string, options: Options): Promise<number> {
  return withConnection(async (connection) =>
    seeThrough(connection, await connection.api.firings.retry.mutate({ id, project: options.project }), options),
  );
}

export async function history(
  trigger: string | undefined,
  { json, project, status, limit }: Options & { status?: FiringStatus; limit: number },
): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.firings.list.query({ ...page, project, trigger, status }), limit),
  );
  const header = ["FIRING", "TRIGGER", "TIME", "STATE", "CAUSE", "RUN OR REASON"];
  return showList(items, json, "No firings.", header, (each) => [
    each.id,
    each.trigger,
    localMinute(each.createdAt),
    each.verdict ?? each.status,
    oneLine(each.cause, 50),
    each.runId ?? oneLine(each.detail ?? "", 80),
  ]);
}

export async function firing(id: string, { json, project }: Options): Promise<number> {
  const found = await withConnection(({ api }) => api.firings.get.query({ id, project }));
  const lines = [`${found.trigger}: ${found.cause}`, outcomeOf(found), JSON.stringify(found.event, null, 2)];
  return printResult(json, found, visible(lines.join("\n")));
}

export async function dismiss(id: string, { json, project }: Options): Promise<number> {
  return printResult(
    json,
    await withConnection(({ api }) => api.firings.dismiss.mutate({ id, project })),
    "Dismissed.",
  );
}

export async function rotate(name: string, { json, project, overlap }: Options & { overlap: number }): Promise<number> {
  const input = { name, project, overlapHours: overlap };
  const rotated = await withConnection(({ api }) => api.triggers.rotateSecret.mutate(input));
  if (json) return printResult(json, rotated, "");
  tell(rotated.oldSecretUntil ? `The old secret is taken until ${rotated.oldSecretUntil}.` : "The old secret is void.");
  showSecret(rotated.secret);
  return EXIT.ok;
}

export async function remove(name: string, { json, project }: Options): Promise<number> {
  const removed = await withConnection(({ api }) => api.triggers.remove.mutate({ name, project }));
  return printResult(json, removed, `Removed ${oneLine(name)}.`);
}

function standingLines(trigger: TriggerView): string[] {
  const { starts, url, offBecause, savedBy } = trigger;
  const newer = starts.newest > starts.version ? ` Save it again to start version ${starts.newest}.` : "";
  return [
    `It starts version ${starts.version} of the ${starts.kind} ${starts.name}, as ${savedBy}.${newer}`,
    ...(offBecause ? [`It is off. ${offBecause}`] : []),
    ...(trigger.problem ? [trigger.problem] : []),
    ...firingLines(trigger),
    ...(url ? [`URL: ${url}`] : []),
  ].map((line) => oneLine(line));
}

async function turn(name: string, enabled: boolean, { json, project }: Options): Promise<number> {
  const trigger = await withConnection(({ api }) => api.triggers.setEnabled.mutate({ name, enabled, project }));
  return printResult(json, trigger, `${trigger.name} is ${enabled ? "on" : "off"}.`);
}

/** Until the firing has an outcome, or a reason to wait. With no server, this process makes the attempt. */
async function seeThrough(connection: Connection, { id }: FiringView, { json, project }: Options): Promise<number> {
  const { api, settings, journal } = connection;
  const stop = shutdownSignal();
  if (journal) await (await import("@/workers/firing-loop")).attemptAlone(settings, journal, id, stop);
  const look = (): Promise<FiringView> => api.firings.get.query({ id, project });
  let found = await look();
  for (let looks = 1; !journal && found.status === "waiting" && found.detail === null && !stop.aborted; looks++) {
    if (looks === 25) tell("Waiting for a worker to start it. It stays queued if you stop this command.");
    await sleep(LOOK_EVERY_MS);
    found = await look();
  }
  printResult(json, found, oneLine(outcomeOf(found)));
  if (found.runId && !json) tell(`${journal ? "Work on" : "Follow"} it with "belay resume ${found.runId}".`);
  return found.status === "failed" ? EXIT.notVerified : found.status === "waiting" ? EXIT.waiting : EXIT.ok;
}

function outcomeOf({ id, status, runId, detail }: FiringView): string {
  return runId ? `Started ${runId}.` : `${id}: ${status}. ${detail ?? ""}`;
}

function firingLines({ fires, nextFirings }: { fires: string | null; nextFirings: string[] }): string[] {
  const next =
    nextFirings.length > 0 ? [`Next, by this machine's clock: ${nextFirings.map(localMinute).join(", ")}`] : [];
  return [oneLine(`Fires on: ${fires}`), ...next];
}

function tellProblems(file: string, problems: Problem[]): void {
  for (const problem of problems) tell(visible(formatProblem(file, problem)));
}
