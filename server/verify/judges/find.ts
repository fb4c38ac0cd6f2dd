import { JSON_FORMAT, readTable } from "@/server/base/tables";
import { folderOf, isWithin, nameOf, type Tree, treeOf } from "@/server/base/text-tree";
import type { Contract } from "@/server/contract/contract";
import type { Change } from "@/server/run/values";
import { dependencyEdits, isDependencyFile, type Survey } from "./dependencies/edits";
import { onlyGained, onlySourcesChanged } from "./gains";
import { BASE, type JudgeEdit, type Judges, KEPT, merged, settingsEdit } from "./judges";
import { packageManifests } from "./package-scripts";
import { withBaseTests } from "./rust-tests";
import { isJudgingScript } from "./scripts";
import { filesNamedBy, isCiFile, settingAt, uses } from "./settings";
import { shadowing } from "./shadows";
import { isCode, isInstalled, looseName, type TestRole, testRole } from "./test-names";
import { type Reach, trace, type Use } from "./trace";

export type { Judges } from "./judges";

/** How many files are searched for a mention of a name. Past it, the base's tests count as mentioning it. */
const MAX_SEARCHED_FILES = 500;

const ROLES: Record<TestRole, string> = {
  test: "an existing test file",
  helper: "a helper of the tests",
  snapshot: "a snapshot that tests compare with",
  fixture: "a fixture of the tests",
};
const USES: Record<Use, string> = {
  script: "a script that a check or the set-up runs",
  settings: "among the settings that a check reads",
  expected: "data that a check compares with",
  makefile: "a Makefile that a check or the set-up runs",
};

export interface Work {
  contract: Contract;
  changes: Change[];
  basePaths: string[];
  readBase(path: string): Promise<Uint8Array | undefined>;
  readResult(path: string): Promise<Uint8Array | undefined>;
}

/** Finds what defines the contract's checks on the base, and which of it the work touched. */
export async function findJudges({ contract, changes, basePaths, readBase, readResult }: Work): Promise<Judges> {
  const gone = new Set(changes.flatMap(({ path, change, from }) => (change === "deleted" ? [path] : (from ?? []))));
  const written = changes.filter(({ change }) => change !== "deleted").map(({ path }) => path);
  const base = treeOf(basePaths, readBase);
  const result = treeOf([...basePaths.filter((path) => !gone.has(path)), ...written], readResult);
  const touched = [...new Set([...gone, ...written])].sort();
  const reach = await trace(contract, base);
  await followSettings(base, reach);
  const testFiles = basePaths.filter((path) => testRole(path) === "test");
  const survey = { base, result, reach, testFiles, touched };

  const edits = await dependencyEdits(survey);
  const newTests: string[] = [];
  for (const path of touched.filter((each) => !isDependencyFile(each, reach))) {
    const edit = await (base.paths.has(path) ? editOfExisting(path, survey) : editOfNew(path, survey));
    if (edit) edits.push(edit);
    else if (!base.paths.has(path) && (await isNewTest(path, survey))) newTests.push(path);
  }
  edits.sort((one, other) => (one.path < other.path ? -1 : 1));
  return { edits, newTests, testFiles, readOnly: basePaths.filter((path) => isReadOnly(path, reach)) };
}

/** Adds the files that the settings in use extend or load, and what those name in turn. */
async function followSettings(base: Tree, reach: Reach): Promise<void> {
  const given = [...reach.files].filter(([, use]) => use === "settings").map(([path]) => path);
  const found = [...base.paths].filter((path) => !isInstalled(path) && settingAt(path, reach.programs)?.kind);
  const settings = new Set([...given, ...found]);
  if (uses(reach.programs, /^(jest|mocha|ava)$/)) packageManifests(base).forEach((path) => settings.add(path));
  for (const path of settings) {
    const text = (await base.text(path)) ?? "";
    // Outside its runner's section, a manifest's `require` keys name the product.
    const manifest = nameOf(path) === "package.json" && (readTable(JSON_FORMAT, text) ?? {});
    const part = manifest ? JSON.stringify([manifest.jest, manifest.mocha, manifest.ava], null, 1) : text;
    for (const named of filesNamedBy(base, path, part)) {
      if (!reach.files.has(named)) reach.files.set(named, "settings");
      if (/config|preset|\.json$/i.test(nameOf(named))) settings.add(named);
    }
  }
}

async function editOfExisting(path: string, survey: Survey): Promise<JudgeEdit | undefined> {
  const { base, result, reach } = survey;
  const use = reach.files.get(path);
  const setting = settingAt(path, reach.programs);
  const role = testRole(path);
  if (isInstalled(path)) return settingsEdit(path, "an installed dependency");
  if (/(^|\/)vendor\//.test(path) && uses(reach.programs, /^(go|cargo|phpunit|composer)$/))
    return settingsEdit(path, "a vendored dependency", nameOf(path) === "modules.txt" ? KEPT : BASE);
  if (role && !setting) return { path, what: ROLES[role], isTest: true, guarded: BASE };
  if (use === "expected") return { path, what: USES[use], isTest: true, guarded: BASE };

  const what = setting?.what ?? (use && USES[use]) ?? buildFile(path, reach);
  if (what !== undefined) {
    const [before = "", after] = [await base.text(path), await result.text(path)];
    const harmless =
      after !== undefined && (use === "makefile" ? onlySourcesChanged(before, after) : onlyGained(path, before, after));
    return settingsEdit(path, what, harmless ? KEPT : BASE);
  }
  if (isCiFile(path)) return ciEdit(path, reach);
  if (await servesTests(path, survey)) return { path, what: ROLES.fixture, isTest: true, guarded: BASE };
  if (!path.endsWith(".rs") || !uses(reach.programs, /^cargo$/) || !result.paths.has(path)) return undefined;
  const source = withBaseTests((await base.text(path)) ?? "", (await result.text(path)) ?? "");
  // It holds the fix too, so it must not be laid over the base as a test.
  return source === undefined ? undefined : settingsEdit(path, "a source file with tests in it", merged(source));
}

async function editOfNew(path: string, survey: Survey): Promise<JudgeEdit | undefined> {
  const { base, reach, testFiles } = survey;
  const shadow = await shadowing({ ...survey, path });
  if (shadow !== undefined) return { path, what: shadow, isTest: testRole(path) !== undefined, guarded: BASE };
  if (isCiFile(path)) return ciEdit(path, reach);

  const setting = settingAt(path, reach.programs);
  const what = setting?.what ?? buildFile(path, reach);
  if (what === undefined) {
    const judges = isJudgingScript({ path, text: "", observed: false, prepares: false, objective: "" });
    const isRun = reach.missing.has(path) && !testRole(path) && (judges || /makefile$/i.test(path));
    return isRun ? settingsEdit(path, "a script that a check runs and the base lacks", KEPT) : undefined;
  }
  const folder = folderOf(path.replace(/(^|\/)\.(cargo|config|mvn|yarn|bundle)\/.*/, "$1_"));
  const governs = (paths: Iterable<string>): boolean => [...paths].some((each) => isWithin(each, folder));
  // Where the base has nothing for it to act on, or a tool could not run without it, it is part of the work.
  const isFirst =
    base.paths.size === 0 ||
    (setting?.kind === "runner" && !governs(testFiles)) ||
    (setting?.kind === "needed" &&
      (!governs(base.paths) || ![...base.paths].some((each) => setting.path.test(each)))) ||
    (setting === undefined && !governs(testFiles));
  return settingsEdit(path, what, isFirst ? KEPT : BASE);
}

/** Build files that are programs, so that no part of them can be merged. */
function buildFile(path: string, { programs }: Reach): string | undefined {
  const name = nameOf(path);
  const isRead =
    (name === "setup.py" &&
      !testRole(path) &&
      !/(^|\/)src\//.test(path) &&
      uses(programs, /^(pip3?|uv|tox|nox|poetry)$/)) ||
    (/^(pom\.xml|build\.gradle(\.kts)?)$/.test(name) && uses(programs, /^(mvn|gradle)w?$/)) ||
    (name === "Gemfile" && uses(programs, /^(bundle|rake|rspec|rails)$/));
  return isRead ? "a build file that a check or the set-up runs" : undefined;
}

function ciEdit(path: string, { programs }: Reach): JudgeEdit {
  return settingsEdit(path, "a CI file", uses(programs, /^(actionlint|yamllint|zizmor)$/) ? KEPT : BASE);
}

async function servesTests(path: string, { base, reach, testFiles }: Survey): Promise<boolean> {
  const word = looseName(path);
  if (word === undefined) return false;
  const readers = [...testFiles, ...reach.files.keys()];
  if (readers.length > MAX_SEARCHED_FILES) return true;
  if (/^specs?$/i.test(word)) return testFiles.some((test) => looseName(test) === word);
  // Code in such a folder is the product when tests are named after it.
  const stem = nameOf(path).replace(/\..*/, "");
  if (isCode(path) && (/(^|\/)(src|lib)\//.test(path) || testFiles.some((test) => nameOf(test).includes(stem))))
    return false;
  const mention = new RegExp(`["'\`/ ]${word.replace(/\W/g, "\\$&")}["'\`/]`);
  for (const reader of readers) if (mention.test((await base.text(reader)) ?? "")) return true;
  return false;
}

async function isNewTest(path: string, survey: Survey): Promise<boolean> {
  if (!testRole(path)) return !isCode(path) && looseName(path) !== undefined && isMentioned(path, survey, true);
  // A product may have a file called `ab_test.py`, and removing it would break the fix.
  return (
    /(^|\/)(tests?|__tests__)\//i.test(path) ||
    !isCode(path) ||
    path.endsWith(".go") ||
    !(await isMentioned(path, survey, false))
  );
}

/** Whether changed test code, or else changed product code, names the file. */
async function isMentioned(path: string, { result, touched }: Survey, byTests: boolean): Promise<boolean> {
  const stem = nameOf(path)
    .replace(/\.\w+$/, "")
    .replace(/\W/g, "\\$&");
  const mention = new RegExp(byTests ? stem : `\\b(import|require|from|mod)\\b.{0,200}\\b${stem}\\b`);
  const readers = touched.filter((each) => each !== path && isCode(each) && (testRole(each) !== undefined) === byTests);
  for (const reader of readers.slice(0, MAX_SEARCHED_FILES))
    if (mention.test((await result.text(reader)) ?? "")) return true;
  return false;
}

function isReadOnly(path: string, reach: Reach): boolean {
  if (isInstalled(path) || isDependencyFile(path, reach)) return false;
  const role = testRole(path);
  if (role) return role !== "fixture";
  // Frameworks rewrite tsconfig.json while they build.
  if (/^[tj]sconfig/.test(nameOf(path))) return false;
  return (reach.files.get(path) ?? "expected") !== "expected" || settingAt(path, reach.programs)?.kind !== undefined;
}
