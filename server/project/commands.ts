import { folderOf, nameOf, resolve, type Tree } from "@/server/base/text-tree";
import { STAGES } from "@/server/contract/stages";
import { cargo, go, make } from "./ecosystems/compiled";
import {
  shellQuote,
  subtree,
  type DetectedCheck,
  type Ecosystem,
  type EcosystemName,
  type Finding,
} from "./ecosystems/ecosystem";
import { node } from "./ecosystems/node";
import { hasPythonTests, python } from "./ecosystems/python";

export type { DetectedCheck };

const MAX_FOLDERS = 8;
const MAX_DEPTH = 2;
const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[-_]party|examples?|samples?|templates?|docs?|tests?|testdata|e2e|bench(marks?)?|_*fixtures_*)\//;

export interface ProjectCommands {
  /** `program` must be on Belay's PATH for the commands to run. The root folder is "". */
  ecosystems: { name: EcosystemName; folder: string; program: string }[];
  /** For `workspace.setup`. Absent when nothing needs installing. */
  setup?: string;
  /** For `acceptance`, in the order they run. Their names differ. */
  checks: DetectedCheck[];
  /** The files where the programs start. */
  entries: string[];
  /** What could not be worked out, as sentences. */
  notes: string[];
}

type Placed = Finding & { folder: string };

/** Reads a repository's manifests, and runs nothing. `treeOf(paths, read)` gives `files`. */
export async function detectCommands(files: Tree): Promise<ProjectCommands> {
  const shallow = [...files.paths].filter((path) => isShallow(path) && !NOT_THE_PRODUCT.test(path));
  const groups = await Promise.all([node, python, go, cargo].map((ecosystem) => examineAll(ecosystem, files, shallow)));
  const all = groups.flat();
  const found = all.toSorted((a, b) => depthOf(a.folder) - depthOf(b.folder)).slice(0, MAX_FOLDERS);
  const notes = found.flatMap(({ folder, notes }) => notes.map((note) => (folder ? `${folder}/${note}` : note)));
  if (all.length > found.length)
    notes.push(
      `This repository holds more than ${MAX_FOLDERS} projects. The commands cover the ${MAX_FOLDERS} nearest its root.`,
    );
  found.push(...(await makeInTheGaps(files, shallow, found)));

  const setup = found.flatMap(({ folder, setup }) =>
    setup.map((line) => (folder ? `(${inside(folder, line)})` : line)),
  );
  return {
    ecosystems: found.map(({ name, folder }) => ({ name, folder, program: name === "pip" ? "python3" : name })),
    ...(setup.length > 0 && { setup: setup.join("\n") }),
    checks: checksOf(found),
    entries: [...new Set(found.flatMap(({ folder, entries }) => entries.map((path) => resolve(folder, path))))],
    notes,
  };
}

async function examineAll(ecosystem: Ecosystem, files: Tree, shallow: string[]): Promise<Placed[]> {
  const folders = new Set(shallow.filter((path) => ecosystem.manifest.test(nameOf(path))).map(folderOf));
  if (ecosystem === python && folders.size === 0 && hasPythonTests(files)) folders.add("");
  const covering: string[] = [];
  const found: Placed[] = [];
  for (const folder of [...folders].toSorted((a, b) => depthOf(a) - depthOf(b))) {
    if (found.length > MAX_FOLDERS) break;
    if (covering.some((above) => above === "" || folder.startsWith(`${above}/`))) continue;
    const own = subtree(files, folder);
    if (await ecosystem.coversSubfolders(own)) covering.push(folder);
    const finding = await ecosystem.examine(own);
    if (finding) found.push({ ...finding, folder });
  }
  return found;
}

/** A Makefile mostly wraps the commands that are known already, and its recipes may need more than set-up gives. */
async function makeInTheGaps(files: Tree, shallow: string[], found: Placed[]): Promise<Placed[]> {
  const atRoot = shallow.filter((path) => !path.includes("/"));
  const hasTests = found.some(({ checks }) => checks.some(({ stage }) => stage === "unit"));
  if (hasTests) return [];
  const others = found.some(({ checks }) => checks.length > 0);
  return (await examineAll(make, files, atRoot)).map((finding) => ({
    ...finding,
    checks: finding.checks.filter(({ stage }) => !others || stage === "unit"),
  }));
}

function checksOf(found: Placed[]): DetectedCheck[] {
  const placed = found.flatMap(({ name: ecosystem, folder: root, checks }) =>
    checks.map(({ within = "", ...check }) => ({ ecosystem, folder: resolve(root, within), check })),
  );
  const checks = placed.map(({ ecosystem, folder, check }) => {
    const sharesName = placed.some(
      (other) => other.check !== check && other.check.name === check.name && other.folder === folder,
    );
    return {
      ...check,
      name: [folder, sharesName ? ecosystem : "", check.name].filter(Boolean).join(" "),
      run: folder ? inside(folder, check.run) : check.run,
      ...(check.report && check.report !== "tap" && { report: resolve(folder, check.report) }),
    };
  });
  return STAGES.flatMap((stage) => checks.filter((check) => check.stage === stage));
}

function inside(folder: string, command: string): string {
  return `cd ${shellQuote(folder.replace(/^-/, "./-"))} && ${command}`;
}

function isShallow(path: string): boolean {
  let at = -1;
  for (let slashes = 0; slashes <= MAX_DEPTH; slashes++) if ((at = path.indexOf("/", at + 1)) === -1) return true;
  return false;
}

function depthOf(folder: string): number {
  return folder === "" ? 0 : folder.split("/").length;
}
