import { listOf, readTable, tableOf, TOML_FORMAT, valueAt, type Table } from "@/server/base/tables";
import { folderOf, nameOf, type Tree } from "@/server/base/text-tree";
import { pathsLike, shellQuote, unreadable, type DetectedCheck, type Ecosystem } from "./ecosystem";
import { installerOf, isListed, type PythonProject } from "./python-installers";

const TEST_FILE = /(^|\/)(test[^/]*|[^/]+_test)\.py$/;
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
const USUAL_ENTRY = /^(src\/)?(([^/]+\/)?(__main__|cli)|main|app|manage|wsgi|asgi)\.py$/;
const SAMPLED_TESTS = 8;
/** Checkpoints leave pytest's cache out, so an agent that runs the check changes nothing. */
const JUNIT = ".pytest_cache/junit.xml";

export const python: Ecosystem = {
  manifest: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|pytest\.ini|manage\.py)$/,
  coversSubfolders: () => true,
  async examine(files) {
    const text = await files.text("pyproject.toml");
    const settings = readTable(TOML_FORMAT, text);
    const notes = files.paths.has("pyproject.toml") && !settings ? [unreadable("pyproject.toml")] : [];
    const project = await projectOf(files, settings ?? {});
    const { tools, tests } = await toolsOf(project);
    const { name, setup, python } = installerOf(project, tools);

    const checks: DetectedCheck[] = [];
    if (tools.includes("ruff")) checks.push({ name: "lint", run: `${python} -m ruff check --no-fix`, stage: "syntax" });
    if (tools.includes("mypy")) {
      const named = ["files", "packages", "modules"].some((key) => valueAt(settings, ["tool", "mypy", key]));
      const target = named ? "" : pathsLike(files, /^src\/.*\.py$/).length > 0 ? " src" : " .";
      checks.push({ name: "types", run: `${python} -m mypy${target}`, stage: "types" });
    }
    if (tools.includes("pytest")) {
      checks.push({ name: "tests", run: `${python} -m pytest --junitxml=${JUNIT}`, stage: "unit", report: JUNIT });
    } else if (tests) checks.push({ name: "tests", run: `${python} ${tests} 2>&1`, stage: "unit" });
    return { name, setup, checks, entries: entriesOf(files, settings ?? {}), notes };
  },
};

/** Python needs no manifest, so its tests alone can show that a repository has it. */
export function hasPythonTests(files: Tree): boolean {
  return pathsLike(files, /^(tests?\/)?test[^/]*\.py$/).length > 0;
}

async function projectOf(files: Tree, settings: Table): Promise<PythonProject> {
  const requirements = pathsLike(files, REQUIREMENTS);
  const read = async (paths: string[]): Promise<string> => (await Promise.all(paths.map(files.text))).join("\n");
  const [required, legacy] = await Promise.all([read(requirements), read(["setup.cfg", "setup.py", "tox.ini"])]);
  return { files, settings, requirements, required, legacy };
}

/** The tools that the project uses, and the arguments that run its tests where pytest is not among them. */
async function toolsOf(project: PythonProject): Promise<{ tools: string[]; tests?: string }> {
  const { files, settings, required, legacy } = project;
  const declared = [settings.project, settings["dependency-groups"], valueAt(settings, ["tool", "poetry"])].map(
    tableOf,
  );
  const lists = declared.flatMap((table, at) =>
    Object.entries(table).filter(([key]) => at === 1 || /dependencies|^group$/.test(key)),
  );
  const mentions = `${JSON.stringify([lists, listOf(valueAt(settings, ["tool", "uv", "dev-dependencies"]))])}\n${required}`;
  const uses = (tool: string, file: RegExp): boolean =>
    valueAt(settings, ["tool", tool]) !== undefined ||
    pathsLike(files, file).length > 0 ||
    isListed(tool, mentions) ||
    new RegExp(`^\\[(tool:)?${tool}\\]`, "m").test(legacy);

  const tools = [uses("ruff", /^\.?ruff\.toml$/) && "ruff", uses("mypy", /^\.?mypy\.ini$/) && "mypy"].filter(
    (tool) => tool !== false,
  );
  const testFiles = pathsLike(files, TEST_FILE);
  if (testFiles.length === 0) return { tools };
  const tests = uses("pytest", /^pytest\.ini$|(^|\/)conftest\.py$/) ? undefined : await unittestOf(files, testFiles);
  return tests ? { tools, tests } : { tools: [...tools, "pytest"] };
}

/** Undefined unless unittest would find every test. pytest runs them wherever they lie. */
async function unittestOf(files: Tree, testFiles: string[]): Promise<string | undefined> {
  if (files.paths.has("manage.py")) return "manage.py test -v 2";
  const sample = await Promise.all(testFiles.slice(0, SAMPLED_TESTS).map(files.text));
  const fits = (text = ""): boolean => /\bunittest\b/.test(text) && !/^(import pytest|(async )?def test)/m.test(text);
  if (!sample.every(fits) || !testFiles.every((path) => nameOf(path).startsWith("test"))) return undefined;
  const folders = [...new Set(testFiles.map(folderOf))];
  const isPackage = (folder: string): boolean =>
    folder === "" || (files.paths.has(`${folder}/__init__.py`) && isPackage(folderOf(folder)));
  if (folders.every(isPackage)) return "-m unittest discover -v";
  return folders.length === 1 ? `-m unittest discover -v -s ${shellQuote(folders[0]!)}` : undefined;
}

function entriesOf(files: Tree, settings: Table): string[] {
  const scripts = [valueAt(settings, ["project", "scripts"]), valueAt(settings, ["tool", "poetry", "scripts"])];
  const modules = scripts
    .flatMap((table) => Object.values(tableOf(table)))
    .map((target) => String(target).split(":")[0]!);
  const paths = modules
    .map((module) => module.replaceAll(".", "/"))
    .flatMap((stem) => [stem, `src/${stem}`])
    .flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]);
  return [...paths.filter((path) => files.paths.has(path)), ...pathsLike(files, USUAL_ENTRY)];
}
