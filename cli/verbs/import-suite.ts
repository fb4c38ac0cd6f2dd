import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { BelayError, codeOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { parseContract } from "@/server/contract/parse";
import { readSettings } from "@/server/machine/settings";
import { isFolder } from "@/server/sandbox/paths";
import { harborTasksIn, importHarborTask } from "../evals/harbor";
import type { Imported } from "../evals/imported";
import { requireKnown } from "../evals/suite-folder";
import { importInstance, readInstances } from "../evals/swe-bench";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { readProse } from "../written-file";

const MAX_INSTANCES_BYTES = 256 * 1024 ** 2;
const WORDS = { imported: "imported", needs_container: "needs a container", not_imported: "not imported" };

interface Options extends JsonOption {
  case?: string[];
  repositories?: string;
  setup?: string;
}

interface Task {
  name: string;
  convert(): Promise<Imported>;
}

/** Exits 1 when no task became a case. */
export async function importSuite(source: string, folder: string, options: Options): Promise<number> {
  const tasks = await tasksIn(source, options);
  if (tasks.length === 0) {
    throw new BelayError(
      "bad_input",
      `${source} has no task. Name a folder of Harbor tasks, or a file of SWE-bench instances.`,
    );
  }
  requireKnown(
    options.case ?? [],
    tasks.map(({ name }) => name),
    "--case names",
  );
  const results = [];
  for (const { name, convert } of tasks.filter((task) => options.case?.includes(task.name) ?? true)) {
    const target = join(folder, name);
    const taken = { name, status: "not_imported" as const, reasons: [`${target} exists already. Remove it first.`] };
    const task = existsSync(target) ? taken : checked(await convert());
    if (task.status === "imported") await write(target, task.files);
    const remarks = task.status === "imported" ? task.notes : task.reasons;
    results.push({ name, status: task.status, remarks });
    if (!options.json)
      print([`${oneLine(name)}: ${WORDS[task.status]}`, ...remarks.map((each) => `  ${oneLine(each)}`)].join("\n"));
  }
  const imported = results.filter(({ status }) => status === "imported").length;
  const next = imported > 0 ? ` Next: belay evals prove ${folder}` : "";
  if (options.json) printJson({ imported, tasks: results });
  else print(`\nImported ${imported} of ${results.length}.${next}`);
  return imported > 0 ? EXIT.ok : EXIT.notVerified;
}

async function tasksIn(source: string, options: Options): Promise<Task[]> {
  const settings = readSettings();
  if (isFolder(source)) {
    return harborTasksIn(resolve(source)).map((path) => ({
      name: basename(path),
      convert: () => importHarborTask(settings, path),
    }));
  }
  const instances = readInstances(await readProse(source, MAX_INSTANCES_BYTES), source);
  return instances.map((each) => ({ name: each.instance_id, convert: () => importInstance(settings, each, options) }));
}

function checked(task: Imported): Imported {
  const parsed = task.status === "imported" && parseContract(String(task.files.get("contract.yaml")?.bytes));
  if (!parsed || parsed.ok) return task;
  return {
    name: task.name,
    status: "not_imported",
    reasons: parsed.problems.map(({ message }) => `As a contract: ${message}`),
  };
}

async function write(target: string, files: Extract<Imported, { files: unknown }>["files"]): Promise<void> {
  try {
    for (const [path, { bytes, executable }] of files) {
      await mkdir(dirname(join(target, path)), { recursive: true });
      await writeFile(join(target, path), bytes, { mode: executable ? 0o755 : 0o644 });
    }
  } catch (error) {
    throw new BelayError("bad_input", `Cannot write to ${target} (${codeOf(error)}). Name another folder.`);
  }
}
