import { readdir } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { replaysOf } from "@/server/contract/candidates";
import type { Contract } from "@/server/contract/contract";
import { childOf } from "@/server/contract/edit";
import { nearest } from "@/server/contract/nearest";
import { formatProblem, parseContract, readYaml } from "@/server/contract/parse";
import { hiddenSourcesOf } from "@/server/engine/hidden";
import { locate } from "@/server/engine/starting-files";
import { MAX_CASES, MAX_NAME_CHARACTERS, MAX_REFERENCE_BYTES } from "@/server/run/evals";
import { isFile, isFolder, isWithin, realPath } from "@/server/sandbox/paths";
import { readText, unreadable } from "../contract-file";
import { readProse } from "../written-file";
import { parseSuiteFile, type SuiteFile } from "./suite-file";

const DATA_FILE = /\.(ya?ml|json)$/i;
const CASE_FILE = /^contract\.(ya?ml|json)$/i;
const SUITE_FILE = /^suite\.ya?ml$/i;

export type FolderCase = NonNullable<SuiteFile["cases"]>[string] & {
  name: string;
  text: string;
  directory: string;
  reference: string | undefined;
};

export interface SuiteFolder {
  name: string;
  cases: FolderCase[];
  warning: string | undefined;
}

interface Found {
  file: string;
  /** What it is called when its contract has no name. */
  stem: string;
  referenceFile: string;
  text: string;
  contract?: Contract;
  problems: string[];
}

/** A suite's folder holds NAME.yaml files, or folders that each have a contract.yaml. Every faulty case is reported at once. */
export async function readSuiteFolder(folder: string): Promise<SuiteFolder> {
  const entries = await visibleIn(folder);
  const suiteFile = entries.find((entry) => SUITE_FILE.test(entry));
  const declared = suiteFile
    ? parseSuiteFile(await readText(join(folder, suiteFile), "suite file"), join(folder, suiteFile))
    : {};
  const candidates: Found[] = [];
  for (const entry of entries.filter((each) => each !== suiteFile)) candidates.push(...(await foundAt(folder, entry)));
  const inputs = candidates.flatMap(inputsOf);
  const found = candidates.filter(
    (each) => each.contract || !(isOtherData(each) || inputs.some((input) => isWithin(resolve(each.file), input))),
  );

  const problems = found.flatMap((each) => each.problems);
  if (problems.length > 0) throw new BelayError("bad_input", problems.join("\n"));
  if (found.length === 0 || found.length > MAX_CASES) {
    const fix = found.length === 0 ? "Add NAME.yaml or NAME/contract.yaml." : `A suite holds ${MAX_CASES} at most.`;
    throw new BelayError("bad_input", `${folder} has ${found.length || "no"} contracts. ${fix}`);
  }
  const names = namesOf(found);
  requireKnown(Object.keys(declared.cases ?? {}), names, `${suiteFile} names`);
  const cases: FolderCase[] = [];
  for (const [index, each] of found.entries()) {
    const name = names[index]!;
    const about = Object.entries(declared.cases ?? {}).find(([key]) => key === name)?.[1];
    cases.push({
      ...about,
      name,
      text: each.text,
      directory: resolve(dirname(each.file)),
      reference: await referenceOf(each),
    });
  }
  const name = oneLine(declared.suite ?? basename(resolve(folder)), MAX_NAME_CHARACTERS);
  return { name, cases, warning: exposureAmong(found) };
}

/** What an agent reads is in its trace, and a proposer reads the traces of held-in cases. */
function exposureAmong(found: Found[]): string | undefined {
  const files = found.map(({ file }) => realPath(file) ?? file);
  const exposing = found.find((each, place) => {
    const source = sourceFolderOf(each);
    return source && files.some((file, other) => other !== place && isWithin(file, source));
  });
  return (
    exposing &&
    `The source of ${exposing.file} holds other cases, so an agent may read a held-out one. Move the suite out of the source.`
  );
}

function sourceFolderOf({ contract, file }: Found): string | undefined {
  const source = locate(contract?.workspace.source, resolve(dirname(file)));
  return source && isAbsolute(source) ? realPath(source) : undefined;
}

/** `what` begins the refusal. */
export function requireKnown(wanted: string[], names: string[], what: string): void {
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const likely = nearest(unknown, names);
  const fix = likely ? `Did you mean "${likely}"?` : "Check the name.";
  throw new BelayError("bad_input", `${what} "${oneLine(unknown)}", and there is no such case. ${fix}`);
}

async function visibleIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder).catch((error: unknown) => Promise.reject(unreadable(folder, error)));
  return entries.filter((entry) => !entry.startsWith(".")).toSorted();
}

async function foundAt(folder: string, entry: string): Promise<Found[]> {
  const path = join(folder, entry);
  const inner = isFolder(path) ? (await visibleIn(path)).find((name) => CASE_FILE.test(name)) : undefined;
  if (!inner && !(DATA_FILE.test(entry) && isFile(path))) return [];
  const stem = inner ? entry : entry.replace(DATA_FILE, "");
  const file = inner ? join(path, inner) : path;
  const place = { file, stem, referenceFile: inner ? join(path, "solution.sh") : join(folder, `${stem}.solution.sh`) };
  try {
    const text = await readText(file);
    const parsed = parseContract(text);
    if (parsed.ok) return [{ ...place, text, contract: parsed.contract, problems: [] }];
    return [{ ...place, text, problems: parsed.problems.map((problem) => formatProblem(file, problem)) }];
  } catch (error) {
    // It may be a large or binary file that a case only names.
    if (!(error instanceof BelayError)) throw error;
    return [{ ...place, text: "", problems: [error.message] }];
  }
}

/** The replay files and hidden files that a case names. */
function inputsOf({ contract, file }: Found): string[] {
  if (!contract) return [];
  const directory = resolve(dirname(file));
  const replays = replaysOf(contract).map((id) => resolve(directory, id.slice("replay/".length)));
  return [...replays, ...hiddenSourcesOf(contract, directory).map(({ source }) => source)];
}

/** A replay file, or JSON such as a package.json. Any other YAML is taken for a contract, so that a typing error drops no case. */
function isOtherData({ file, text }: Found): boolean {
  if (/\.json$/i.test(file)) return !/"(objective|acceptance)"/i.test(text);
  const { tree } = readYaml(text);
  return tree?.kind === "list" || (tree?.kind === "map" && tree.entries.length === 1 && !!childOf(tree, "turns"));
}

function namesOf(found: Found[]): string[] {
  const own = found.map(({ contract, stem }) => oneLine(contract?.name ?? stem, MAX_NAME_CHARACTERS));
  const isShared = (all: string[], name: string): boolean => all.indexOf(name) !== all.lastIndexOf(name);
  const names = own.map((name, index) =>
    isShared(own, name) ? oneLine(found[index]!.stem, MAX_NAME_CHARACTERS) : name,
  );
  const twice = names.find((name) => isShared(names, name));
  if (twice === undefined) return names;
  throw new BelayError("bad_input", `Two cases are named "${twice}". Give each contract its own "name".`);
}

async function referenceOf(found: Found): Promise<string | undefined> {
  const { referenceFile } = found;
  if (!isFile(referenceFile)) return undefined;
  const folder = sourceFolderOf(found);
  if (folder && isWithin(realPath(referenceFile)!, folder)) {
    const fix = "Move the suite out of the source, or the source into a folder of its own.";
    throw new BelayError(
      "bad_input",
      `${referenceFile} lies in its case's source, where the agent could read it. ${fix}`,
    );
  }
  return (await readProse(referenceFile, MAX_REFERENCE_BYTES)).replaceAll("\r\n", "\n").trim() || undefined;
}
