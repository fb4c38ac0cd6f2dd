import { readLimits, type WrittenLimits } from "@/server/contract/project-limits";
import type { ProjectView } from "@/server/journal/project-limits";
import { formatUsd } from "@/server/receipt/figures";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";

const HEADER = ["PROJECT", "TODAY (UTC)", "THIS MONTH", "RUNNING", "QUEUED", "AT A CAP", "ID"];

export async function list({ json }: JsonOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.projects.list.query());
  if (json) printJson(items);
  else print(table([HEADER, ...items.map(rowOf)]));
  return EXIT.ok;
}

export async function create(name: string, { json }: JsonOption): Promise<number> {
  const created = await withConnection(({ api }) => api.projects.create.mutate({ name }));
  if (json) printJson(created);
  else print(`Created the project ${created.name} (${created.id}). Name it with --project to work in it.`);
  return EXIT.ok;
}

export async function limits(project: string | undefined, options: JsonOption & WrittenLimits): Promise<number> {
  const given = readLimits(options);
  const view = await withConnection(({ api }) =>
    Object.values(given).every((limit) => limit === undefined)
      ? api.projects.get.query({ project })
      : api.projects.setLimits.mutate({ project, ...given }),
  );
  if (options.json) printJson(view);
  else print(table([HEADER, rowOf(view)]));
  return EXIT.ok;
}

function rowOf(project: ProjectView): string[] {
  const of = (used: number, limit: number | null, format: (value: number) => string): string =>
    limit === null ? format(used) : `${format(used)} of ${format(limit)}`;
  return [
    project.name,
    of(project.todayUsd, project.dailyUsd, formatUsd),
    of(project.monthUsd, project.monthlyUsd, formatUsd),
    of(project.running, project.concurrency, String),
    String(project.queued),
    String(project.capped),
    project.id,
  ];
}
