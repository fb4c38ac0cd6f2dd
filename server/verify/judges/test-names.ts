import { nameOf } from "@/server/base/text-tree";

/** What a file is to the tests. Only `test` holds tests; the others serve them. */
export type TestRole = "test" | "helper" | "snapshot" | "fixture";

const SCRIPT = String.raw`[cm]?[jt]sx?`;
const CODE = new RegExp(
  String.raw`\.(${SCRIPT}|pyi?|go|rs|rb|php|java|kts?|scala|groovy|cs|swift|exs?|dart|lua|pl|t|c|cc|cpp|h|hpp|sh|bash|bats|feature)$`,
  "i",
);

const TEST_NAMES = [
  new RegExp(
    String.raw`(^|[._-])tests?\.${SCRIPT}$|[._-](spec|e2e|cy|test-d)\.${SCRIPT}$|^test[_-].*\.${SCRIPT}$`,
    "i",
  ),
  /^test_.*\.py$|_tests?\.py$|^tests?\.py$/i,
  /_test\.(go|exs|dart|c|cc|cpp)$|^tests\.rs$|_tests?\.rs$/i,
  /_(spec|test)\.rb$|^test_.*\.rb$/i,
  /^Test[A-Z].*\.java$|[a-z0-9](Tests?|TestCase|IT)\.(java|kt|scala|groovy|php|cs|swift)$/,
  /\.(bats|phpt)$|[._-]test\.(sh|bash)$|^test[_-].*\.(sh|bash)$/i,
];
const HELPER_NAMES = new RegExp(
  String.raw`^(conftest\.py|(spec|test|rails)_helper\.(rb|exs)|(setup-?tests?|tests?[._-]?(setup|utils?|helpers?)|(jest|vitest|mocha)[._-]setup)\.${SCRIPT})$`,
  "i",
);
const SNAPSHOT_NAMES = /\.(snap|snapshot|ambr|golden|expected)$|\.(approved|golden|expected)\.\w+$/i;
const SNAPSHOT_FOLDERS = /(^|\/)(__(\w+_)?snapshots__|tap-snapshots|[^/]+\.\w+-snapshots)\//i;
const TEST_FOLDERS = /(^|\/)(tests?|__tests?__|e2e|cypress|(unit|integration|acceptance|functional)[_-]?tests?)\//i;
const SUPPORT_FOLDERS = /(^|\/)(__mocks__|__fixtures__|test[_-]?(data|fixtures|utils?|helpers?|support))\//i;
const DATA_FOLDERS = /(^|\/)(_*fixtures?_*|test[_-]?(data|fixtures))\//i;
const HELPER_FOLDERS = /(^|\/)(helpers?|support|utils?|common|__mocks__)\//i;
/** A route or a package may be called `test`. Maven's layout says which side a file is on. */
const PRODUCT_FOLDERS = /(^|\/)src\/main\/|(^|\/)app\/(.*\/)?(page|route|layout)\.[jt]sx?$/;
const INSTALLED = /(^|\/)(node_modules|\.?venv|site-packages|\.tox|\.nox|__pypackages__)\//i;

/** Names that products use too, so they serve the tests only where a test or a check mentions them. */
const LOOSE_FOLDER =
  /(?:^|\/)(fixtures?|goldens?|expected|snapshots?|mocks?|stubs|testing|specs?|cases|baselines?|cassettes)\//i;
const LOOSE_NAME = /(?:^|\/)((?:[^/]*[._-])?(?:expected|golden|fixtures?|baseline)(?:[._-][^/]*)?)$/i;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

/** Whether the path lies where a package manager installs. */
export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

function hasTestName(path: string): boolean {
  const name = nameOf(path);
  return TEST_NAMES.some((pattern) => pattern.test(name));
}

/** The role that a file has by its name and place alone. */
export function testRole(path: string): TestRole | undefined {
  const name = nameOf(path);
  if (isInstalled(path) || PRODUCT_FOLDERS.test(path)) return undefined;
  if (SNAPSHOT_NAMES.test(name) || SNAPSHOT_FOLDERS.test(path)) return "snapshot";
  if (HELPER_NAMES.test(name)) return "helper";
  if (DATA_FOLDERS.test(path)) return "fixture";
  if (hasTestName(path)) return "test";
  if (SUPPORT_FOLDERS.test(path)) return isCode(path) ? "helper" : "fixture";
  if (!TEST_FOLDERS.test(path)) return undefined;
  if (!isCode(path)) return /^readme(\.\w+)?$/i.test(name) ? undefined : "fixture";
  // Mocha, node:test and Cargo run every file of the folder. Other runners go by name.
  const runsByPlace = /\.([cm]?[jt]sx?|rs|t|sh|feature)$/i.test(name) && !HELPER_FOLDERS.test(path);
  return runsByPlace && !/^(helpers?|setup|utils?|common|mod)\./i.test(name) ? "test" : "helper";
}

/** The word by which a test would mention this file, if its name only suggests that it serves the tests. */
export function looseName(path: string): string | undefined {
  return isInstalled(path) ? undefined : (LOOSE_FOLDER.exec(path) ?? LOOSE_NAME.exec(path))?.[1];
}
