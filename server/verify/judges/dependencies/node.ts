import {
  JSON_FORMAT,
  keysOfBoth,
  listOf,
  readTable,
  restore,
  setAt,
  type Table,
  tableOf,
  valueAt,
  YAML_FORMAT,
} from "@/server/base/tables";
import { folderOf, isWithin, nameOf, resolve } from "@/server/base/text-tree";
import { commandsOf } from "../commands";
import { isCalled, LIFECYCLE_HOOKS, packageManifests } from "../package-scripts";
import { testRole } from "../test-names";
import type { Context, Manifest } from "./manifest";

const LISTS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const RUNNER_SECTIONS =
  "jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore prettier xo standard wireit nx ts-node".split(" ");
const INSTALL_SECTIONS =
  "overrides resolutions pnpm packageManager devEngines volta config gypfile dependenciesMeta trustedDependencies installConfig".split(
    " ",
  );
const COMPILERS = /^(tsc|tsgo|tsup|tsdown|esbuild|swc|unbuild|rimraf)$/;

function isRegistrySpec(spec: unknown): boolean {
  return (
    typeof spec === "string" &&
    /^((workspace|catalog):[\w*^~.<>= -]*|(?!\.)[\w*^~.<>=|+ -]*)$/.test(spec) &&
    !/\.(tgz|tar|gz)$/.test(spec)
  );
}

/** A workspace may gain packages, but one that is left out would take its tests along. */
function guardMembers(work: Table, base: Table, keys: string[]): void {
  const [before, after] = [listOf(valueAt(base, keys)), listOf(valueAt(work, keys))];
  const isNewExclusion = (member: unknown): boolean => String(member).startsWith("!") && !before.includes(member);
  if (!before.every((member) => after.includes(member)) || after.some(isNewExclusion)) restore(work, base, keys);
}

export const PACKAGE_JSON: Manifest = {
  format: JSON_FORMAT,
  family: "package.json",
  lists: () => LISTS.map((list) => [list]),
  mayAdd(name, spec, { path, base, isForeign, isVetted }) {
    const folder = /^(?:file|link):(.*)/.exec(String(spec))?.[1];
    if (folder !== undefined) {
      const manifest = resolve(folderOf(path), `${folder}/package.json`);
      return !isForeign(name) && (base.paths.has(manifest) || isVetted(manifest));
    }
    return (
      isRegistrySpec(spec) &&
      !/^(node|npm|pnpm|yarn)$/.test(name) &&
      !(String(spec).startsWith("workspace:") && isForeign(name))
    );
  },
  async guard(work, base, context) {
    const { path, reach, isTool, isForeign } = context;
    const hasTests = [...context.base.paths].some((each) => isWithin(each, folderOf(path)) && testRole(each));
    const isFirst = packageManifests(context.base).length === 0 && !hasTests;
    if (isFirst) return;
    for (const key of [...(hasTests || context.base.paths.has(path) ? RUNNER_SECTIONS : []), ...INSTALL_SECTIONS])
      restore(work, base, [key]);
    restore(work, base, ["directories", "bin"]);
    guardMembers(work, base, ["workspaces"]);
    guardMembers(work, base, ["workspaces", "packages"]);
    // A package can import itself by name, and a filter picks it by name.
    if (
      isForeign(String(work.name)) ||
      (base.name !== undefined && path !== "package.json" && reach.everywhere.size > 0)
    )
      restore(work, base, ["name"]);
    if (typeof work.bin === "string" && isTool(nameOf(String(work.name)))) restore(work, base, ["bin"]);
    for (const bin of Object.keys(tableOf(work.bin))) if (isTool(nameOf(bin))) restore(work, base, ["bin", bin]);
    for (const [alias, target] of Object.entries(tableOf(base.imports)))
      if (testRole(resolve("", String(target)))) restore(work, base, ["imports", alias]);
    for (const name of keysOfBoth(work.scripts, base.scripts))
      if (await isGuardedScript(name, work, base, context)) restore(work, base, ["scripts", name]);
  },
};

async function isGuardedScript(name: string, work: Table, base: Table, context: Context): Promise<boolean> {
  const { path, reach } = context;
  const byName = [...(reach.scripts.get(path) ?? [])];
  const isAsked = (script: string): boolean =>
    [...byName, ...reach.everywhere].some((asked) => isCalled(asked, script));
  if (LIFECYCLE_HOOKS.includes(name)) return [...reach.programs].some((each) => /^(npm|pnpm|yarn|bun)$/.test(each));
  if (!isAsked(name)) return isAsked(name.replace(/^(pre|post)/, ""));
  if (valueAt(base, ["scripts", name]) !== undefined) return true;

  // A check that asks for a script which the base lacks leaves it to the work, unless it hides one that would run.
  if (byName.includes(name)) return context.isTool(name) || (await hidesAnother(name, context));
  return !onlyBuilds(String(valueAt(work, ["scripts", name])), context);
}

/** Whether a new script does no more than run a compiler, or a build script that the checks already ran on the base. */
function onlyBuilds(script: string, { path, reach }: Context): boolean {
  return commandsOf(script, { folder: folderOf(path), observed: false }).every(({ words, folder, env }) => {
    const [program = "", ...args] = words;
    if (Object.keys(env).length > 0) return false;
    if (/^(node|sh|bash)$/.test(program)) return args.length === 1 && reach.files.has(resolve(folder, args[0]!));
    return COMPILERS.test(program) && !args.some((word) => /node_modules|\.\./.test(word));
  });
}

async function hidesAnother(name: string, { path, base, reach }: Context): Promise<boolean> {
  if (base.paths.has(path)) return false;
  for (const other of reach.scripts.keys()) {
    const script = valueAt(readTable(JSON_FORMAT, await base.text(other)), ["scripts", name]);
    if (isWithin(path, folderOf(other)) && script !== undefined) return true;
  }
  return false;
}

export const PNPM_WORKSPACE: Manifest = {
  format: YAML_FORMAT,
  family: "package.json",
  lists: (manifest) => [["catalog"], ...Object.keys(tableOf(manifest.catalogs)).map((name) => ["catalogs", name])],
  mayAdd: (_, spec) => isRegistrySpec(String(spec)),
  guard(work, base) {
    guardMembers(work, base, ["packages"]);
    for (const key of keysOfBoth(work, base)) if (!/^(packages|catalogs?)$/.test(key)) setAt(work, [key], base[key]);
  },
};

export const COMPOSER_JSON: Manifest = {
  format: JSON_FORMAT,
  family: "composer.json",
  lists: () => [["require"], ["require-dev"]],
  mayAdd: (_, spec) => isRegistrySpec(spec),
  guard(work, base) {
    for (const key of ["scripts", "repositories", "config", "replace", "provide", "bin", "autoload-dev"])
      restore(work, base, [key]);
    restore(work, base, ["autoload", "files"]);
  },
};
