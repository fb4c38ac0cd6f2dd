import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { suggest } from "@/server/contract/nearest";
import { COMPONENT_NAMES, type Component } from "@/server/harness/components";
import { problemLine, type HarnessProblem } from "@/server/harness/files";
import type { Saved } from "@/server/learning/harness/save";
import { counted } from "@/server/receipt/figures";
import { SHORT_DIGEST } from "@/server/run/harness";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { originOf, readHarnessFolder, writeHarnessFolder, writeOrigin } from "../harness-folder";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

type Options = JsonOption & ProjectOption;
type Saving = Options & { message?: string; basedOn?: string; draft?: boolean };
type Switching = Options & { reason?: string };

const LISTED = 200;

export async function list({ json, project }: Options): Promise<number> {
  const items = await withConnection(async ({ api }) => {
    let page = await api.harness.versions.query({ project, limit: LISTED });
    const all = page.items;
    while (page.nextCursor) {
      page = await api.harness.versions.query({ project, limit: LISTED, cursor: page.nextCursor });
      all.push(...page.items);
    }
    return all;
  });
  const rows = items.map(({ number, standing, parent, digest, savedBy, message }) => [
    String(number),
    standing,
    String(parent ?? ""),
    digest.slice(0, SHORT_DIGEST),
    oneLine(savedBy ?? "", 30),
    oneLine(message, 70),
  ]);
  if (json) printJson(items);
  else print(table([["VERSION", "STANDING", "PARENT", "DIGEST", "SAVED BY", "MESSAGE"], ...rows]));
  return EXIT.ok;
}

export async function show(version: string | undefined, path: string | undefined, options: Options): Promise<number> {
  const { json, project } = options;
  const found = await withConnection(({ api }) => api.harness.get.query({ project, version }));
  const { number, standing, message, files } = found;
  const file = files.find((each) => each.path === path);
  if (path !== undefined && !file) {
    const fix = `"belay harnesses show ${number}" lists its files.`;
    throw new BelayError("not_found", `Version ${number} has no file "${oneLine(path)}". ${fix}`);
  }
  if (json) printJson(file ?? found);
  else if (file) print(visible(file.text?.trimEnd() ?? "This is a binary file. Export the version to get it."));
  else
    print(
      [`Version ${number} (${standing}): ${oneLine(message)}`, ...files.map((each) => `  ${oneLine(each.path)}`)].join(
        "\n",
      ),
    );
  return EXIT.ok;
}

export async function diff(first: string | undefined, second: string | undefined, options: Options): Promise<number> {
  const [from, to] = second === undefined ? [undefined, first] : [first, second];
  const found = await withConnection(({ api }) => api.harness.diff.query({ project: options.project, from, to }));
  if (options.json) printJson(found);
  else if (found.patch) print(visible(found.patch.replace(/\n$/, "")));
  else tell(`Versions ${found.from} and ${found.to} have the same files.`);
  return EXIT.ok;
}

export async function exportTo(folder: string, version: string | undefined, options: Options): Promise<number> {
  const { json, project } = options;
  const { number, digest, files, projectId } = await withConnection(({ api }) =>
    api.harness.get.query({ project, version }),
  );
  await writeHarnessFolder(folder, files, { projectId, version: number });
  if (json) printJson({ version: number, digest, files: files.map(({ path }) => path) });
  else print(`Wrote version ${number} to ${folder}: ${counted(files.length, "file")}.`);
  return EXIT.ok;
}

export async function check(folder: string, { json, project }: Options): Promise<number> {
  const files = await readHarnessFolder(folder);
  const report = await withConnection(({ api }) => api.harness.check.mutate({ project, basedOn: 0, files }));
  warnOf(report.warnings);
  if (json) printJson(report);
  else if (report.valid) print(`${folder} is a valid harness of ${counted(files.length, "file")}.`);
  else for (const problem of report.problems) tell(visible(problemLine(problem)));
  return report.valid ? EXIT.ok : EXIT.badInput;
}

export async function importFrom(folder: string, options: Saving): Promise<number> {
  const { project, draft, message = "Imported from a folder" } = options;
  const files = await readHarnessFolder(folder);
  const origin = await originOf(folder);
  return withConnection(async ({ api }) => {
    const { projectId, number: current } = await api.harness.get.query({ project });
    const isOurs = origin?.projectId === projectId;
    if (files.length === 0 && !isOurs) {
      throw new BelayError(
        "bad_input",
        `${folder} is empty. For Belay's own harness, run "belay harnesses activate 0".`,
      );
    }
    // Once the folder's last draft has been made current, the folder goes on from there.
    const parent = isOurs && origin.draft !== current ? origin.version : current;
    const basedOn = options.basedOn ?? parent;
    const saved = await api.harness.save.mutate({ project, basedOn, files, replace: true, message, draft });
    // A draft leaves the folder based on what it was, so that it can still be imported for good.
    const place = draft ? { version: parent, draft: saved.version } : { version: saved.version };
    if (isOurs) await writeOrigin(folder, { projectId, ...place });
    return toldOfSave(saved, options);
  });
}

export async function without(typed: string[], options: Saving): Promise<number> {
  const components = typed.map(componentNamed);
  const { project, draft, basedOn = "current", message = `Without ${components.join(", ")}` } = options;
  const saved = await withConnection(({ api }) =>
    api.harness.save.mutate({ project, basedOn, without: components, message, draft }),
  );
  return toldOfSave(saved, options);
}

export async function activate(version: string, { json, project, reason }: Switching): Promise<number> {
  return switched(await withConnection(({ api }) => api.harness.activate.mutate({ project, version, reason })), json);
}

export async function rollback(version: string | undefined, options: Switching): Promise<number> {
  if (version !== undefined) return activate(version, options);
  const { json, project, reason } = options;
  return switched(await withConnection(({ api }) => api.harness.rollback.mutate({ project, reason })), json);
}

function componentNamed(typed: string): Component {
  const name = COMPONENT_NAMES.find((each) => each === typed.toLowerCase().replaceAll("-", "_"));
  if (name) return name;
  throw new BelayError(
    "bad_input",
    `A harness has no component "${oneLine(typed)}". ${suggest(typed, COMPONENT_NAMES)}`,
  );
}

function warnOf(warnings: HarnessProblem[]): void {
  for (const warning of warnings) tell(visible(`warning: ${problemLine(warning)}`));
}

export function toldOfSave(saved: Saved, { json }: JsonOption): number {
  const { version, changed, current, warnings } = saved;
  warnOf(warnings);
  if (json) printJson(saved);
  else if (!changed) print(`Nothing changed: these are the files of version ${version}.`);
  else if (version === current) print(`Saved version ${version}. New runs use it.`);
  else print(`Saved version ${version} as a draft. Try it with "belay run FILE --harness ${version}".`);
  return EXIT.ok;
}

function switched(result: { current: number; previous: number }, json: boolean | undefined): number {
  const { current, previous } = result;
  if (json) printJson(result);
  else if (current === previous) print(`Version ${current} is already the current one.`);
  else print(`New runs use version ${current}, in place of version ${previous}.`);
  return EXIT.ok;
}
