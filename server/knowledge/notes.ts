import { isWithin } from "@/server/base/text-tree";
import { oneLine } from "@/server/base/visible";
import { instructionsText } from "@/server/context/parts/project";
import { supersessionOf } from "@/server/project/text";
import { listed } from "@/server/receipt/not-verified";
import type { CallResult } from "@/server/run/records";
import type { ToolCall } from "@/server/run/values";
import { resolvePath } from "@/server/workspace/files/resolve";
import type { Workspace } from "@/server/workspace/workspace";
import { documentsNow, recordDocuments, type Learner } from "./brief";
import { instructionsOf } from "./instructions";
import { repositoryAt, sightOf } from "./sight";
import { fewWarnings } from "./survey";

/** The others come with a later call that touches them. */
const MAX_FOLDERS_AT_ONCE = 4;
const MAX_WORDS = 500;

type Caller = Learner & { workspace: Workspace };

/**
 * What a call's result must add about the project, since the brief is not said again until a compaction.
 * `treeBefore` is the workspace as the call found it.
 */
export async function projectNotes(
  caller: Caller,
  call: ToolCall,
  { status, output }: Pick<CallResult, "status" | "output">,
  treeBefore: string,
): Promise<string[]> {
  const { knowledge, tools } = caller.recorder.run;
  if (call.name === "finish") return [];
  const notes = knowledge.hasHadDocuments ? await documentNews(caller) : [];
  if ((status !== "ok" && status !== "error") || tools.some(({ name }) => name === call.name)) return notes;
  const { path, command } = (call.args ?? {}) as Record<string, unknown>;
  if (call.name === "read_file" && /super[sc]eded|deprecated|obsolete|retired/i.test(output)) {
    notes.push(...(await supersededFile(caller, String(path))));
  }
  if (knowledge.survey.folders.every((folder) => knowledge.touched.includes(folder))) return notes;

  const { store, recorder } = caller;
  const changes = recorder.run.tree === treeBefore ? [] : await store.changes(treeBefore, recorder.run.tree);
  const named = typeof path === "string" ? await resolved(caller, path) : [];
  const touched = [
    ...named,
    ...pathsIn(typeof command === "string" ? command : ""),
    ...changes.map((each) => each.path),
  ];
  return [...notes, ...(await nestedInstructions(caller, touched))];
}

async function resolved({ workspace }: Caller, path: string): Promise<string[]> {
  const found = await resolvePath(workspace.folder, path);
  return found.ok ? [found.path] : [];
}

/** Any word may be a path. A wrong guess costs only some instructions that were not needed. */
function pathsIn(command: string): string[] {
  const words = command.split(/[\s;&|<>()=]+/, MAX_WORDS).map((word) => word.replace(/["'`]/g, ""));
  const quoted = Array.from(command.matchAll(/"([^"\n]*)"|'([^'\n]*)'/g), ([, double, single]) => double ?? single!);
  return [...words, ...quoted.slice(0, MAX_WORDS)].map((word) => word.replace(/^(\/workspace|\.)\//, ""));
}

async function nestedInstructions({ recorder, store }: Caller, paths: string[]): Promise<string[]> {
  const { run } = recorder;
  const { survey, touched, nested } = run.knowledge;
  const due = survey.folders.filter((each) => !touched.includes(each) && paths.some((path) => isWithin(path, each)));
  if (due.length === 0) return [];
  const repository = await repositoryAt(store, run.base.tree, sightOf(run));
  const folders = due.slice(0, MAX_FOLDERS_AT_ONCE);
  const known = [...survey.instructions, ...nested];
  const [from, warnings] = [known.length, [] as string[]];
  for (const folder of folders) known.push(...(await instructionsOf(repository, folder, { known, warnings })));
  const files = known.slice(from);
  recorder.record({ type: "instructions.loaded", folders, files, warnings: fewWarnings(warnings) });

  const later = due.slice(MAX_FOLDERS_AT_ONCE).map((folder) => oneLine(folder, 200));
  return [
    ...(files.length > 0
      ? [`This call touched a folder with instructions of its own. ${instructionsText(files)}`]
      : []),
    ...(later.length > 0 ? [`These folders have instructions too. List one to get them: ${listed(later)}.`] : []),
  ];
}

async function documentNews(learner: Learner): Promise<string[]> {
  const before = learner.recorder.run.knowledge.documents;
  const now = await documentsNow(learner);
  recordDocuments(learner.recorder, now);
  const gone = before.filter(({ name }) => !now.some((each) => each.name === name));
  return [
    ...gone.map(({ name }) => `The document ${name} is no longer current. Do not rely on what you read in it.`),
    ...now.flatMap(({ name, title, version, savedAt }) => {
      const old = before.find((each) => each.name === name);
      if (!old) return [`There is a new document, ${name}: ${title}.`];
      return old.savedAt === savedAt
        ? []
        : [`The document ${name} is now at version ${version}. Earlier versions are superseded.`];
    }),
  ];
}

async function supersededFile(caller: Caller, written: string): Promise<string[]> {
  const [path] = /\.(mdx?|markdown)$/i.test(written) ? await resolved(caller, written) : [];
  if (path === undefined) return [];
  // The gateway has let this very read through.
  const read = await (await repositoryAt(caller.store, caller.recorder.run.tree, () => true)).text(path);
  const standing = read.ok && supersessionOf(read.text);
  return standing ? [`This file is marked "${oneLine(standing, 200)}". It is history, and not current.`] : [];
}
