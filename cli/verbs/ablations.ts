import { oneLine } from "@/server/base/visible";
import type { Component } from "@/server/harness/components";
import type { AblationView } from "@/server/learning/ablation/read";
import { counted, formatDuration, formatUsd } from "@/server/receipt/figures";
import { formatChange, formatGain, formatRate, formatTokens } from "@/server/run/evals";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { followAndWork, located, tellHowToGoOn, withCases, workerIfAlone, type Options, type Work } from "./eval";
import { collect, localMinute, show as showList } from "./lists";

interface Choices {
  trials: number;
  model?: string;
  agent?: string;
  harness?: string;
  component?: Component[];
}

export function ablate(suite: string, options: Options & Choices): Promise<number> {
  const { trials, agent, harness, component: components } = options;
  return withCases(suite, options, async (connection, work, request) => {
    const chosen = { trials, agent, harness, components, model: located(options.model) };
    const { id } = await connection.api.ablations.start.mutate({ ...request, ...chosen });
    if (!options.json) tell(`Started ${id}.`);
    return attend(connection, work, id, options);
  });
}

export function resume(id: string, options: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.ablations.get.query({ id });
    await connection.api.evals.resume.mutate({ id });
    return attend(connection, await workerIfAlone(connection), id, options);
  });
}

export function show(id: string, options: JsonOption): Promise<number> {
  return withConnection((connection) => report(connection, id, options).then(() => EXIT.ok));
}

export function list({ json, project }: JsonOption & ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const items = await collect((page) => api.ablations.list.query({ ...page, project }), Infinity);
    const offer = (await api.ablations.offers.query()).items.find((each) => each.projectId === items[0]?.projectId);
    if (offer) {
      const model = oneLine(offer.model);
      const ways = `Ablate again with "--model ${model}", or end this offer with "belay ablations dismiss ${model}".`;
      tell(`Runs now use ${model}, which no ablation has measured. ${ways}`);
    }
    const none = 'There is no ablation yet. Start one with "belay ablate SUITE".';
    return showList(items, json, none, ["ABLATION", "STATUS", "VERSION", "STARTED", "SUITE"], (each) => [
      each.id,
      each.stop === "cancelled" ? "cancelled" : each.status,
      `${each.version}`,
      localMinute(each.createdAt),
      each.suite,
    ]);
  });
}

export async function draft(id: string, component: Component, { json }: JsonOption): Promise<number> {
  const made = await withConnection(({ api }) => api.ablations.draft.mutate({ id, component }));
  const caveat = made.isMeasured ? "" : " The ablation measured an earlier version.";
  const next = `Use it with "belay harnesses activate ${made.version}".`;
  if (json) printJson(made);
  else print(`Version ${made.version} is version ${made.basedOn} without ${component}.${caveat} ${next}`);
  return EXIT.ok;
}

export async function dismiss(model: string, { json, project }: JsonOption & ProjectOption): Promise<number> {
  const dismissed = await withConnection(({ api }) => api.ablations.dismiss.mutate({ model, project }));
  if (json) printJson(dismissed);
  else print(`No ablation is offered for ${oneLine(model)} any more.`);
  return EXIT.ok;
}

async function attend(
  connection: Connection,
  work: Work | undefined,
  id: string,
  options: JsonOption,
): Promise<number> {
  const hasFinished = await followAndWork(connection, work, id, options.json ?? false);
  const { states } = await report(connection, id, options);
  if (hasFinished) return states.fault + states.skipped === 0 ? EXIT.ok : EXIT.notVerified;
  tellHowToGoOn(work, `belay ablations resume ${id}`);
  return EXIT.interrupted;
}

async function report({ api }: Connection, id: string, { json }: JsonOption): Promise<AblationView> {
  const view = (await api.ablations.get.query({ id })) as AblationView;
  if (json) printJson(view);
  else print(ablationText(view));
  return view;
}

function ablationText({ id, version, suite, models, whole, components, advice, notes }: AblationView): string {
  const head = `${id}: harness version ${version} on ${suite}, ${counted(whole.cases, "case")}, ${oneLine(models.join(", "))}`;
  const rows = components.map(({ component, gain, tokens, activeMs, usd, finding }) => [
    component,
    gain ? formatGain(gain) : "no result",
    tokens === null ? "" : formatChange(tokens, formatTokens),
    activeMs === null ? "" : formatChange(activeMs, formatDuration),
    usd === null ? (gain ? formatUsd(null) : "") : formatChange(usd, formatUsd),
    finding?.replaceAll("_", " ") ?? "",
  ]);
  return [
    `${head}\nWith every component: ${formatRate(whole.passRate)}`,
    table([["COMPONENT", "GAIN (95 % INTERVAL)", "TOKENS", "TIME", "COST OF A TRIAL", "FINDING"], ...rows]),
    ...notes.map((note) => oneLine(note)),
    advice?.sentence ?? "The findings come once every trial has ended.",
    ...(advice?.remove ? [`"belay ablations draft ${id} ${advice.remove}" gives the draft without it.`] : []),
  ].join("\n\n");
}
