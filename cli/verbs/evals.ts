import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { SPLIT_WORDS } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import { withConnection } from "../connect";
import { comparisonText } from "../evals/result-text";
import { removeOthers, storeCases } from "../evals/store-suite";
import { readSuiteFolder } from "../evals/suite-folder";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, show } from "./lists";

type Options = JsonOption & ProjectOption;
type SuiteOption = { suite?: string };

export async function list({ json, project, limit = Infinity }: Options & { limit?: number }): Promise<number> {
  const items = await withConnection(({ api }) => collect((page) => api.evals.list.query({ ...page, project }), limit));
  const none = 'There is no eval yet. Start one with "belay eval FOLDER".';
  return show(items, json, none, ["EVAL", "STATUS", "PASSED", "SUITE", "VARIANTS"], ({ states, ...each }) => [
    each.id,
    each.stop === "cancelled" ? "cancelled" : each.status,
    `${states.passed}/${states.passed + states.failed}`,
    each.suite,
    each.labels.join(" | "),
  ]);
}

export async function suites({ json, project }: Options): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.suites.list.query({ ...page, project }), Infinity),
  );
  const none = 'There is no suite yet. Store one with "belay evals save FOLDER".';
  return show(items, json, none, ["SUITE", "CASES", "HELD OUT"], (each) => [
    each.name,
    `${each.cases}`,
    `${each.heldOut}`,
  ]);
}

export async function cases(suite: string, { json, project, split }: Options & { split?: Split }): Promise<number> {
  const { items } = await withConnection(({ api }) => api.cases.list.query({ suite, project, split }));
  return show(items, json, "It has no such case.", ["CASE", "NAME", "KIND", "SPLIT", "OBJECTIVE"], (each) => [
    each.id,
    each.name,
    each.kind,
    SPLIT_WORDS[each.split],
    oneLine(each.objective, 80),
  ]);
}

export async function save(path: string, { json, project, suite }: Options & SuiteOption): Promise<number> {
  const folder = await readSuiteFolder(path);
  if (folder.warning) tell(`belay: warning: ${oneLine(folder.warning)}`);
  const destination = { suite: suite ?? folder.name, project };
  const saved = await withConnection(async (connection) => ({
    suite: destination.suite,
    cases: await storeCases(connection, destination, folder.cases),
    removed: await removeOthers(connection, destination, folder.cases),
  }));
  const changed = saved.cases.filter(({ isNew }) => isNew).length;
  if (json) printJson(saved);
  else
    print(
      `Stored ${counted(saved.cases.length, "case")} in "${saved.suite}": ${changed} new or changed, ${saved.removed.length} removed.`,
    );
  return EXIT.ok;
}

export async function add(runId: string, { json, suite }: JsonOption & SuiteOption): Promise<number> {
  const made = await withConnection(({ api }) => api.cases.fromRun.mutate({ runId, suite }));
  if (json) printJson(made);
  else
    print(
      `${made.isNew ? "Made the case" : "The case exists already:"} "${made.name}" (${made.id}) in "${made.suite}".`,
    );
  return EXIT.ok;
}

export async function remove(id: string, { json }: JsonOption): Promise<number> {
  const removed = await withConnection(({ api }) => api.cases.remove.mutate({ id }));
  if (json) printJson(removed);
  else print(`Removed ${id}.`);
  return EXIT.ok;
}

export async function compare(
  baselineId: string,
  candidateId: string,
  { json, baselineVariant, candidateVariant }: JsonOption & { baselineVariant: number; candidateVariant: number },
): Promise<number> {
  const input = {
    baselineId,
    candidateId,
    baselineVariant: baselineVariant - 1,
    candidateVariant: candidateVariant - 1,
  };
  const comparison = await withConnection(({ api }) => api.evals.compare.query(input));
  if (json) printJson(comparison);
  else print(comparisonText(comparison));
  return EXIT.ok;
}

export async function trajectory(runId: string): Promise<number> {
  printJson(await withConnection(({ api }) => api.runs.trajectory.query({ runId })));
  return EXIT.ok;
}
