import { folderOf, isWithin, nameOf, resolve, type Tree } from "@/server/base/text-tree";
import { uses } from "./settings";
import { isInstalled } from "./test-names";
import type { Reach } from "./trace";

const TOOLS =
  /^(node|npm|npx|pnpm|yarn|bun|deno|tsc|tsx|jest|vitest|mocha|eslint|python[\d.]*|pytest|pip3?|uv|go|cargo|make|ruby|php|java|git|env|sh|bash|diff|cmp|e?grep|sed|awk|cat|tee|jq|curl|sort|wc|head|tail|find|xargs|timeout)$/;

/** Python's runners and checkers, and the modules that they import as they start. */
const RUNNER_MODULES = new Set(
  `pytest _pytest py pluggy iniconfig packaging pygments exceptiongroup tomli tomllib unittest doctest coverage hypothesis
  xdist tox nox mypy ruff flake8 pylint black pip venv py_compile compileall argparse ast bdb dataclasses difflib fnmatch
  gettext glob inspect json locale logging pathlib pdb platform pprint re runpy shlex shutil signal subprocess tempfile
  textwrap tokenize traceback typing warnings xml`.split(/\s+/),
);
const PYTHON = /^(python[\d.]*|pytest|py\.test|tox|nox|coverage)$/;

/** What in a `conftest.py` acts on tests that do not ask for it. */
const ACTS_UNASKED =
  /pytest_\w+|autouse|collect_ignore|sys\.modules|_pytest|\b_?exit\b|atexit|^(setattr|exec|eval)\(|^[\w.]+\.\w+ *=|\.start\(\)/m;

export interface Newcomer {
  path: string;
  base: Tree;
  result: Tree;
  reach: Reach;
  testFiles: string[];
}

/** Why a new file takes effect on the base's checks merely by existing, if it does. */
export async function shadowing({ path, base, result, reach, testFiles }: Newcomer): Promise<string | undefined> {
  const name = nameOf(path);
  const folder = folderOf(path);
  const text = async (): Promise<string> => (await result.text(path)) ?? "";
  if (isInstalled(path)) return "an installed dependency";
  if (reach.pathFolders.has(folder) && TOOLS.test(name)) return "named like a tool, in a folder on PATH";
  if (reach.files.has(path)) return "a file that make reads";

  if (uses(reach.programs, PYTHON)) {
    // Model weights share the extension.
    if (name.endsWith(".pth") && /^import[ \t]/m.test(await text())) return "a file that Python loads on its own";
    const [, parent = "", module = ""] = /^(?:(.*?)\/)??(\w+)(?:\.py|\/__(?:init|main)__\.py)$/.exec(path) ?? [];
    const onPath = reach.folders.has(parent) || parent === "src" || testFiles.some((test) => folderOf(test) === parent);
    const inPackage = !reach.folders.has(parent) && result.paths.has(resolve(parent, "__init__.py"));
    if (RUNNER_MODULES.has(module) && onPath && !inPackage)
      return `a module that takes the place of Python's ${module}`;
  }
  if (
    name.toLowerCase() === "conftest.py" &&
    testFiles.some((test) => test.endsWith(".py")) &&
    ACTS_UNASKED.test(await text())
  ) {
    // Pytest registers the hooks of every conftest.py that it collects, wherever the tests are.
    if (/pytest_\w+/.test(await text()) || testFiles.some((test) => isWithin(test, folder)))
      return "a conftest.py that acts on existing tests";
  }
  if (
    name.endsWith("_test.go") &&
    testFiles.some((test) => folderOf(test) === folder) &&
    /^func (TestMain|init)\(/m.test(await text())
  )
    return "code that runs around the existing tests of its package";
  if (/(^|\/)__mocks__\//.test(path) && testFiles.length > 0 && uses(reach.programs, /^(jest|react-scripts)$/))
    return "a mock that Jest applies on its own";

  const stem = (each: string): string => each.replace(/\.\w+$/, "");
  const rival = [...reach.files].find(
    ([each, use]) => use === "script" && stem(each) === stem(path) && base.paths.has(each),
  );
  return rival && /^$|\.([cm]?[jt]s|json)$/.test(path.slice(stem(path).length))
    ? `a file that could load in place of ${rival[0]}`
    : undefined;
}

/** Whether a program of this name would stand in for a common runner or shell tool. */
export function isToolName(name: string): boolean {
  return TOOLS.test(name);
}
