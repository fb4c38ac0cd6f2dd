import { listOf, tableOf, valueAt, type Table } from "@/server/base/tables";
import type { Tree } from "@/server/base/text-tree";
import { pathsLike, shellQuote } from "./ecosystem";

export interface PythonProject {
  files: Tree;
  /** `pyproject.toml`. */
  settings: Table;
  /** The paths of the requirements files, and their text. */
  requirements: string[];
  required: string;
  /** The text of `setup.cfg`, `setup.py` and `tox.ini`. */
  legacy: string;
}

interface Installer {
  name: "uv" | "poetry" | "pip";
  setup: string[];
  /** The interpreter that has the project's packages. */
  python: string;
}

const FOR_DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|typing|types)$/;

/** How to install the project with the tools that its checks need, whether or not it lists them. */
export function installerOf(project: PythonProject, tools: string[]): Installer {
  const { files, settings } = project;
  if (files.paths.has("uv.lock")) return uv(project, tools);
  if (files.paths.has("poetry.lock") || valueAt(settings, ["tool", "poetry"])) return poetry(project, tools);
  return valueAt(settings, ["tool", "uv"]) && settings.project ? uv(project, tools) : pip(project, tools);
}

function uv({ files, settings }: PythonProject, tools: string[]): Installer {
  const extras = forDevelopment(valueAt(settings, ["project", "optional-dependencies"]));
  const groups = forDevelopment(settings["dependency-groups"]);
  const flags = [
    ...(files.paths.has("uv.lock") ? ["--locked"] : []),
    ...(valueAt(settings, ["tool", "uv", "workspace"]) ? ["--all-packages"] : []),
    ...Object.keys(extras).map((extra) => `--extra ${extra}`),
    ...Object.keys(groups).flatMap((group) => (group === "dev" ? [] : [`--group ${group}`])),
  ];
  const listed = [extras, groups, valueAt(settings, ["project", "dependencies"]), valueAt(settings, ["tool", "uv"])];
  const setup = [["uv sync", ...flags].join(" "), ...adding("uv pip install", tools, JSON.stringify(listed))];
  return { name: "uv", setup, python: "uv run --no-sync python" };
}

function poetry({ files, settings }: PythonProject, tools: string[]): Installer {
  const own = tableOf(valueAt(settings, ["tool", "poetry"]));
  const packageName = String(own.name ?? valueAt(settings, ["project", "name"])).replace(/[-.]/g, "_");
  const stems = [packageName, `src/${packageName}`].map((stem) => stem.toLowerCase());
  // Poetry fails when it is to install a package that it cannot find.
  const isPackage =
    own.packages || stems.some((stem) => [".py", "/__init__.py"].some((end) => files.paths.has(stem + end)));
  const extras = forDevelopment(own.extras ?? valueAt(settings, ["project", "optional-dependencies"]));
  const flags = [...(isPackage ? [] : ["--no-root"]), ...Object.keys(extras).map((extra) => `--extras ${extra}`)];
  const groups = Object.values(tableOf(own.group)).filter((group) => !tableOf(group).optional);
  const listed = JSON.stringify([own.dependencies, own["dev-dependencies"], groups, extras]);
  const setup = [
    ["poetry install --no-interaction", ...flags].join(" "),
    ...adding("poetry run pip install", tools, listed),
  ];
  return { name: "poetry", setup, python: "poetry run python" };
}

function pip({ files, settings, requirements, required, legacy }: PythonProject, tools: string[]): Installer {
  const extras = forDevelopment(valueAt(settings, ["project", "optional-dependencies"]));
  const groups = forDevelopment(settings["dependency-groups"]);
  const dependencies = valueAt(settings, ["project", "dependencies"]);
  const hasSourceFolder = settings.project !== undefined && pathsLike(files, /^src\/.*\.py$/).length > 0;
  const builds =
    files.paths.has("setup.py") || (settings["build-system"] && (settings.project || legacy)) || hasSourceFolder;
  const names = Object.keys(extras).join(",");
  const own = builds ? ["-e", names ? `.[${names}]` : "."] : [dependencies, ...Object.values(extras)].flatMap(listOf);
  const listed = `${JSON.stringify([dependencies, extras, groups])}\n${required}`;
  const words = [
    ...requirements.flatMap((path) => ["-r", path]),
    ...[...own, ...Object.values(groups).flatMap(listOf)].filter((word) => typeof word === "string"),
    ...unlisted(tools, listed),
  ];
  if (words.length === 0) return { name: "pip", setup: [], python: "python3" };
  const setup = ["python3 -m venv .venv", `.venv/bin/python -m pip install --quiet ${words.map(shellQuote).join(" ")}`];
  return { name: "pip", setup, python: ".venv/bin/python" };
}

function forDevelopment(lists: unknown): Table {
  return Object.fromEntries(Object.entries(tableOf(lists)).filter(([name]) => FOR_DEVELOPMENT.test(name)));
}

/** `listed` is JSON, or the lines of a requirements file. */
export function isListed(tool: string, listed: string): boolean {
  return new RegExp(`(^|")${tool}(?![\\w-])`, "m").test(listed);
}

function unlisted(tools: string[], listed: string): string[] {
  return tools.filter((tool) => !isListed(tool, listed));
}

function adding(command: string, tools: string[], listed: string): string[] {
  const missing = unlisted(tools, listed);
  return missing.length > 0 ? [`${command} ${missing.join(" ")}`] : [];
}
