import { readTable, same, type Table, valueAt } from "@/server/base/tables";
import { folderOf, isWithin, nameOf, resolve, type Tree, upFrom } from "@/server/base/text-tree";
import { type JudgeEdit, KEPT, merged, settingsEdit } from "../judges";
import { isToolName } from "../shadows";
import { isInstalled, testRole } from "../test-names";
import type { Reach } from "../trace";
import { CARGO_TOML, GO_MOD } from "./compiled";
import { entriesOf, guardLists, restoreLists } from "./lists";
import type { Context, Manifest } from "./manifest";
import { COMPOSER_JSON, PACKAGE_JSON, PNPM_WORKSPACE } from "./node";
import { LOCKFILES, type Pin, pinsAreIntact } from "./pins";
import { PYPROJECT, REQUIREMENTS, SETUP_CFG } from "./python";

const MANIFESTS: [RegExp, Manifest][] = [
  [/(^|\/)package\.json$/, PACKAGE_JSON],
  [/(^|\/)pnpm-workspace\.yaml$/, PNPM_WORKSPACE],
  [/(^|\/)composer\.json$/, COMPOSER_JSON],
  [/(^|\/)pyproject\.toml$/, PYPROJECT],
  [/(^|\/)setup\.cfg$/, SETUP_CFG],
  [/(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.txt$/, REQUIREMENTS],
  [/(^|\/)Cargo\.toml$/, CARGO_TOML],
  [/(^|\/)go\.mod$/, GO_MOD],
];
const WHAT = "a manifest that says how the checks run or what they install";

export interface Survey {
  base: Tree;
  result: Tree;
  reach: Reach;
  testFiles: string[];
  touched: string[];
}

interface Draft {
  path: string;
  manifest: Manifest;
  before: Table;
  delivered: Table;
  guarded: Table;
  lockfiles: string[];
  dropped: boolean;
}

function manifestAt(path: string): Manifest | undefined {
  return MANIFESTS.find(([pattern]) => pattern.test(path))?.[1];
}

export function isDependencyFile(path: string, reach: Reach): boolean {
  if (isInstalled(path) || /(^|\/)(_*fixtures?_*|testdata|vendor)\//i.test(path)) return false;
  if (manifestAt(path) === REQUIREMENTS)
    return ["pip", "pip3", "uv", "tox", "nox"].some((tool) => reach.programs.has(tool));
  return manifestAt(path) !== undefined || LOCKFILES.has(nameOf(path));
}

/** The edits to manifests and lockfiles. A lockfile and its dependency lists are kept or put back together. */
export async function dependencyEdits(survey: Survey): Promise<JudgeEdit[]> {
  const { base, result, reach } = survey;
  const touched = survey.touched.filter((path) => isDependencyFile(path, reach));
  if (touched.length === 0) return [];
  const foreign = await foreignPackages(survey);
  const shared = {
    base,
    result,
    reach,
    isForeign: (name: string) => foreign.has(name),
    isVetted: (path: string) => touched.includes(path) && result.paths.has(path),
    isTool: (name: string) => isToolName(name) || (reach.programs.has(name) && foreign.has(name)),
  };
  const edits: JudgeEdit[] = [];
  const drafts: Draft[] = [];
  const putBack = new Set<string>();

  for (const path of touched) {
    const manifest = manifestAt(path);
    if (!manifest) continue;
    const lockfiles = lockfilesOf(path, manifest, survey);
    const before = base.paths.has(path) ? readTable(manifest.format, await base.text(path)) : {};
    const delivered = readTable(manifest.format, await result.text(path));
    if (!before || !delivered || splitsOffTests(path, survey)) {
      edits.push(settingsEdit(path, WHAT));
      lockfiles.forEach((lockfile) => putBack.add(lockfile));
      continue;
    }
    const context: Context = { ...shared, path };
    const guarded = structuredClone(delivered);
    const { restored, dropped } = guardLists(manifest, guarded, before, context);
    await manifest.guard(guarded, before, context);
    if (restored) lockfiles.forEach((lockfile) => putBack.add(lockfile));
    drafts.push({ path, manifest, before, delivered, guarded, lockfiles, dropped });
  }

  for (const path of touched.filter((each) => LOCKFILES.has(nameOf(each)))) {
    const mayDrop =
      nameOf(path) === "go.sum" || drafts.some(({ lockfiles, dropped }) => dropped && lockfiles.includes(path));
    const [before, after] = [await basePins(path, base), await pinsAt(path, result)];
    if (!before || !after || !pinsAreIntact(before, after, mayDrop, shared.isTool)) putBack.add(path);
    edits.push(
      putBack.has(path)
        ? settingsEdit(path, "a lockfile")
        : settingsEdit(path, "a lockfile whose earlier pins all hold", KEPT),
    );
  }

  for (const { path, manifest, before, delivered, guarded, lockfiles } of drafts) {
    if (lockfiles.some((lockfile) => putBack.has(lockfile))) restoreLists(manifest, guarded, before);
    const written = manifest.format.write(guarded);
    if (!same(guarded, delivered))
      edits.push(
        base.paths.has(path) && same(guarded, before)
          ? settingsEdit(path, WHAT)
          : settingsEdit(path, WHAT, merged(written)),
      );
    else if (suppliesScript(path, delivered, before, reach))
      edits.push(settingsEdit(path, "a manifest with a script that a check runs and the base lacks", KEPT));
  }
  return edits;
}

function suppliesScript(path: string, delivered: Table, before: Table, { scripts, everywhere }: Reach): boolean {
  const has = (manifest: Table, name: string): boolean => valueAt(manifest, ["scripts", name]) !== undefined;
  return [...(scripts.get(path) ?? []), ...everywhere].some((name) => has(delivered, name) && !has(before, name));
}

/** A new module inside an existing one takes the tests in its folder out of `go test ./...`. */
function splitsOffTests(path: string, { base, testFiles }: Survey): boolean {
  if (nameOf(path) !== "go.mod" || base.paths.has(path)) return false;
  const isNested = upFrom(folderOf(path)).some((folder) => base.paths.has(resolve(folder, "go.mod")));
  return isNested && testFiles.some((test) => isWithin(test, folderOf(path)));
}

/** The lockfiles in the nearest folder that has one for this kind of manifest. */
function lockfilesOf(path: string, { family }: Manifest, { base, result }: Survey): string[] {
  const names = [...LOCKFILES].filter(([, { manifest }]) => manifest === family).map(([name]) => name);
  const exists = (each: string): boolean => base.paths.has(each) || result.paths.has(each);
  return (
    upFrom(folderOf(path))
      .map((folder) => names.map((name) => resolve(folder, name)).filter(exists))
      .find((found) => found.length > 0) ?? []
  );
}

async function pinsAt(path: string, tree: Tree): Promise<Pin[] | undefined> {
  const text = await tree.text(path);
  return text === undefined ? undefined : LOCKFILES.get(nameOf(path))?.read(text);
}

async function basePins(path: string, base: Tree): Promise<Pin[] | undefined> {
  // npm prefers a shrinkwrap to the lockfile beside it.
  const found = [path, path.replace(/npm-shrinkwrap\.json$/, "package-lock.json")].find((each) => base.paths.has(each));
  return found === undefined ? [] : pinsAt(found, base);
}

/** The names of the packages that the base installs from outside the repository. */
async function foreignPackages({ base, reach }: Survey): Promise<Set<string>> {
  const names = new Set<string>();
  const own = new Set<unknown>();
  for (const path of [...base.paths].filter((each) => isDependencyFile(each, reach) && !testRole(each))) {
    for (const pin of (LOCKFILES.has(nameOf(path)) && (await pinsAt(path, base))) || [])
      if (pin.origin !== "local") [pin.name, ...(pin.bins ?? [])].forEach((name) => names.add(name));
    const manifest = manifestAt(path);
    const table = manifest && readTable(manifest.format, await base.text(path));
    if (!manifest || !table) continue;
    own.add(table.name ?? valueAt(table, ["project", "name"]) ?? valueAt(table, ["package", "name"]));
    for (const keys of manifest.lists(table)) for (const [name] of entriesOf(valueAt(table, keys))) names.add(name);
  }
  return new Set([...names].filter((name) => !own.has(name)));
}
