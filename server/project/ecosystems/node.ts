import picomatch from "picomatch";
import { JSON_FORMAT, listOf, readTable, tableOf, valueAt, YAML_FORMAT, type Table } from "@/server/base/tables";
import { folderOf, resolve, type Tree } from "@/server/base/text-tree";
import { pathsLike, unreadable, type Ecosystem, type Finding } from "./ecosystem";
import { dependenciesOf, scriptChecks, scriptOf, testCheck, type Manager } from "./node-scripts";

/** A workspace with more packages than this gets one check for all their tests. */
const MAX_TESTED_PACKAGES = 6;
const MAX_PACKAGES_READ = 200;
const USUAL_ENTRY = /^(src\/)?(index|main|app|server|cli)\.[cm]?[jt]sx?$/;

export const node: Ecosystem = {
  manifest: /^package\.json$/,
  coversSubfolders: async (files) => (await workspaceGlobs(files)).length > 0,
  async examine(files) {
    const manifest = await manifestOf(files);
    const manager = await managerOf(files, manifest);
    const found: Finding = { name: manager.name, setup: [], checks: [], entries: [], notes: [] };
    if (!manifest) return { ...found, notes: [unreadable("package.json")] };

    const members = await membersOf(files);
    const installs = members.length > 0 || dependenciesOf(manifest).size > 0 || manager.name !== "npm";
    const checks: Finding["checks"] = await scriptChecks(files, manifest, manager);
    const tests = testCheck(manifest, manager);
    if (!checks.some(({ build }) => build) && members.some((member) => scriptOf(member.manifest, "build"))) {
      checks.unshift({ name: "build", run: manager.runInAll("build"), stage: "types", build: true });
    }
    checks.push(...(tests ? [tests] : memberTests(members, manager)));
    return { ...found, setup: installs ? [manager.install] : [], checks, entries: entriesOf(files, manifest) };
  },
};

interface Member {
  folder: string;
  manifest: Table;
}

async function manifestOf(files: Tree, folder = ""): Promise<Table | undefined> {
  return readTable(JSON_FORMAT, await files.text(resolve(folder, "package.json")));
}

async function managerOf(files: Tree, manifest: Table | undefined): Promise<Manager> {
  const [declared, version = ""] = String(manifest?.packageManager ?? "").split("@");
  const has = (path: string): boolean => files.paths.has(path);
  const npmLocked = has("package-lock.json") || has("npm-shrinkwrap.json");
  const locked = has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") ? "pnpm" : has("yarn.lock") ? "yarn" : "npm";
  const name = declared === "npm" || declared === "pnpm" || declared === "yarn" ? declared : locked;
  const npmInAll = (script: string): string => `npm run ${script} --workspaces --if-present`;
  if (name === "npm") {
    const install = npmLocked ? "npm ci --no-audit" : "npm install --no-audit --no-package-lock";
    return { name, install, exec: "npx --no-install", runInAll: npmInAll };
  }
  if (name === "pnpm") {
    const install = `pnpm install ${has("pnpm-lock.yaml") ? "--frozen-lockfile" : "--no-lockfile"}`;
    // One at a time, pnpm puts no prefix before a runner's lines.
    return {
      name,
      install,
      exec: "pnpm exec",
      runInAll: (script) => `pnpm -r --workspace-concurrency=1 run ${script}`,
    };
  }
  const isBerry = Number.parseInt(version) > 1 || /^__metadata:/m.test((await files.text("yarn.lock")) ?? "");
  const frozen = isBerry ? " --immutable" : " --frozen-lockfile";
  const install = `yarn install${has("yarn.lock") ? frozen : ""}`;
  // Yarn 1 fails on a package that lacks the script.
  const runInAll = isBerry ? (script: string) => `yarn workspaces foreach --all --topological run ${script}` : npmInAll;
  return { name, install, exec: "yarn run", runInAll };
}

async function workspaceGlobs(files: Tree): Promise<string[]> {
  const { workspaces } = (await manifestOf(files)) ?? {};
  const pnpm = readTable(YAML_FORMAT, await files.text("pnpm-workspace.yaml"));
  const globs = listOf(pnpm?.packages ?? valueAt(workspaces, ["packages"]) ?? workspaces);
  return globs.flatMap((glob) => (typeof glob === "string" && glob.length < 200 && glob.replace(/\/+$/, "")) || []);
}

async function membersOf(files: Tree): Promise<Member[]> {
  const globs = await workspaceGlobs(files);
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  if (wanted.length === 0) return [];
  const isMember = picomatch(wanted, { ignore });
  const folders = pathsLike(files, /\/package\.json$/).map(folderOf);
  const members = folders.filter((folder) => isMember(folder) && !folder.includes("node_modules"));
  const read = members.slice(0, MAX_PACKAGES_READ).map(async (folder) => {
    return { folder, manifest: (await manifestOf(files, folder)) ?? {} };
  });
  return Promise.all(read);
}

function memberTests(members: Member[], manager: Manager): Finding["checks"] {
  const checks = members.flatMap(({ folder, manifest }) => {
    const check = testCheck(manifest, manager);
    return check ? [{ ...check, within: folder }] : [];
  });
  return checks.length > MAX_TESTED_PACKAGES
    ? [{ name: "tests", run: manager.runInAll("test"), stage: "unit" }]
    : checks;
}

function entriesOf(files: Tree, { bin, main, module, exports }: Table): string[] {
  const named = [bin, ...Object.values(tableOf(bin)), main, module, exports, valueAt(exports, ["."])];
  const paths = named.flatMap((path) => (typeof path === "string" ? [resolve("", path)] : []));
  return [...paths.filter((path) => files.paths.has(path)), ...pathsLike(files, USUAL_ENTRY)];
}
