import { dirname, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { formatSpend } from "@/server/receipt/figures";
import { withConnection } from "../connect";
import { readText } from "../contract-file";
import { EXIT } from "../exit";
import { givenParameters, type ParameterOptions } from "../given-parameters";
import { print, printJson, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readForProject } from "../workflow-file";
import { printExactly } from "./contracts";
import { collect, localMinute, show as showList } from "./lists";
import { attend, workerIfAlone } from "./run";

const NEWEST_RUNS = 50;

type Options = JsonOption & ProjectOption;

export async function save(file: string, { json, project }: Options): Promise<number> {
  const [workflow, directory] = [await readText(file, "workflow"), dirname(resolve(file))];
  return withConnection(async (connection) => {
    const { stageFiles, secrets } = await readForProject(connection, workflow, { directory, project, file });
    const saved = await connection.api.workflows.save.mutate({ project, workflow, directory, stageFiles, secrets });
    const words = saved.isNew ? "Saved as" : "This is already";
    if (json) printJson(saved);
    else print(`${words} version ${saved.version} of ${oneLine(saved.name)}.`);
    return EXIT.ok;
  });
}

export function list(name: string | undefined, { json, project }: Options): Promise<number> {
  return withConnection(async ({ api: { workflows } }) => {
    if (name === undefined) {
      const items = await collect((page) => workflows.list.query({ ...page, project }), Infinity);
      const none = 'No workflows yet. "belay workflow save FILE" adds one.';
      return showList(items, json, none, ["NAME", "VERSION", "SAVED", "LAST RUN", "STAGES"], (item) => [
        oneLine(item.name),
        `${item.version}`,
        localMinute(item.savedAt),
        item.latestRuns[0]?.verdict ?? item.latestRuns[0]?.status ?? "",
        item.outline.stages.map((stage) => stage.name).join(", "),
      ]);
    }
    const versions = await collect((page) => workflows.versions.query({ ...page, project, name }), Infinity);
    if (versions.length === 0) {
      throw new BelayError(
        "not_found",
        `No workflow is named "${oneLine(name, 100)}". "belay workflow list" shows them.`,
      );
    }
    return showList(versions, json, "", ["VERSION", "RUNS", "SAVED", "BY"], (item) => [
      `${item.version}`,
      `${item.runs}`,
      localMinute(item.savedAt),
      oneLine(item.savedBy),
    ]);
  });
}

export function show(name: string, version: number | undefined, { json, project }: Options): Promise<number> {
  return withConnection(async ({ api }) => {
    const saved = await api.workflows.get.query({ project, name, version });
    if (json) printJson(saved);
    else printExactly(saved.text);
    return EXIT.ok;
  });
}

export async function start(
  name: string,
  wanted: number | undefined,
  options: Options & ParameterOptions,
): Promise<number> {
  const { project } = options;
  const parameters = await givenParameters(options);
  return withConnection(async (connection) => {
    const { workflows } = connection.api;
    const work = await workerIfAlone(connection);
    const { text, version, directory, stageFiles } = await workflows.get.query({ project, name, version: wanted });
    const { secrets } = await readForProject(connection, text, {
      directory: directory ?? undefined,
      project,
      stageFiles,
    });
    const { runId } = await workflows.start.mutate({ project, name, version, parameters, secrets });
    return attend(connection, work, runId, 0, options);
  });
}

export async function runs(name: string, { json, project }: Options): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.workflows.runs.query({ ...page, project, name }), NEWEST_RUNS),
  );
  return showList(items, json, "It has no runs.", ["RUN", "STATE", "REVIEW", "COST", "CREATED", "TITLE"], (run) => [
    run.id,
    run.verdict ?? run.status,
    run.review ?? "",
    formatSpend(run.cost),
    localMinute(run.createdAt),
    oneLine(run.title ?? run.objective, 80),
  ]);
}
