import { nameOf, resolve, type Tree, upFrom } from "@/server/base/text-tree";
import { operandsOf, optionValues } from "./commands";
import { isInstalled } from "./test-names";

export const PACKAGE_MANAGERS = /^(npm|pnpm|yarn|bun)$/;
export const SCRIPT_RUNNERS = /^(turbo|lerna|nx|run-s|run-p|npm-run-all2?|concurrently)$/;

/** Scripts that a package manager runs on its own while it installs. */
export const LIFECYCLE_HOOKS = [
  ...["install", "prepare", "pack", "dependencies"].flatMap((name) => [`pre${name}`, name, `post${name}`]),
  "prepublish",
  "pnpm:devPreinstall",
];

const FOLDER_OPTIONS = /^(--prefix|-C|--dir|--cwd)$/;
const VALUED_OPTIONS = /^(--prefix|-C|--dir|--cwd|--filter|-F|--workspace|--scope|--loglevel|--reporter)$/;
const EVERY_PACKAGE = /^(-r|--recursive|--filter|-F|--workspaces?|-ws|workspaces?|recursive)(=|$)/;
const CONNECTIVES = /^(run|run-script|run-many|workspaces|foreach|recursive)$/;
const INSTALLS = /^(ci|i|install|add|rebuild|clean-install|it|cit|install-test|install-ci-test)$/;
const TESTS = /^(t|tst|it|cit|install-test|install-ci-test)$/;

/** What a package manager or a task runner is asked to do. */
export interface ScriptCall {
  folder: string;
  /** Names of scripts, or globs of them. */
  names: string[];
  everyPackage: boolean;
  installs: boolean;
  /** The program that runs where no script has the name, as in `pnpm vitest`. */
  fallback: string[];
}

export function scriptCall(program: string, words: string[], from: string): ScriptCall {
  const args = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  const folder = resolve(from, optionValues(args, FOLDER_OPTIONS)[0] ?? ".");
  if (!PACKAGE_MANAGERS.test(program)) {
    const names = args.flatMap((word) => word.replace(/^(--targets?=|(npm|pnpm|yarn):)/, "").split(","));
    const everyPackage = /^(turbo|lerna|nx)$/.test(program);
    // A task runner builds what a task depends on.
    return { folder, names: everyPackage ? [...names, "build"] : names, everyPackage, installs: false, fallback: [] };
  }
  const picksByW = program === "npm" && args.includes("-w");
  const operands = operandsOf(args, picksByW ? new RegExp(`^-w$|${VALUED_OPTIONS.source}`) : VALUED_OPTIONS);
  const [name = "install"] = operands
    .slice(operands[0] === "workspace" ? 2 : 0)
    .filter((word) => !CONNECTIVES.test(word));
  const rest = words.slice(words.indexOf(name) + (name === "exec" ? 1 : 0));
  return {
    folder,
    names: TESTS.test(name) ? ["test"] : INSTALLS.test(name) ? [] : [name],
    everyPackage: picksByW || args.some((word) => EVERY_PACKAGE.test(word)),
    installs: INSTALLS.test(name),
    fallback: INSTALLS.test(name) || (program === "npm" && name !== "exec") ? [] : rest.filter((word) => word !== "--"),
  };
}

export function packageManifests(tree: Tree): string[] {
  return [...tree.paths].filter((path) => nameOf(path) === "package.json" && !isInstalled(path));
}

/** The manifests that a package manager looks for from this folder, up to the first that exists. */
export function manifestsAbove(tree: Tree, folder: string): string[] {
  const candidates = upFrom(folder).map((each) => resolve(each, "package.json"));
  const found = candidates.findIndex((path) => tree.paths.has(path));
  return found === -1 ? candidates : candidates.slice(0, found + 1);
}

/** Whether a script's name is the one asked for, or fits a pattern such as `test:*` or `/^test/`. */
export function isCalled(asked: string, script: string): boolean {
  if (/^\/.+\/$/.test(asked)) return script.includes(/[\w:-]+/.exec(asked)?.[0] ?? "");
  return asked.includes("*") ? script.startsWith(asked.slice(0, asked.indexOf("*"))) : asked === script;
}
