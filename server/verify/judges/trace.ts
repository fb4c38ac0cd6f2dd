import picomatch from "picomatch";
import { JSON_FORMAT, readTable, tableOf } from "@/server/base/tables";
import { folderOf, nameOf, resolve, type Tree } from "@/server/base/text-tree";
import type { Contract } from "@/server/contract/contract";
import { judgingCommand } from "@/server/contract/declared";
import { isKnown } from "@/server/policy/shell-words";
import { innerCommands } from "@/server/policy/wrappers";
import { type Command, commandsOf, operandsOf, optionValues, type Place } from "./commands";
import { includesOf, MAKEFILE_NAMES, recipesOf } from "./makefile";
import {
  isCalled,
  LIFECYCLE_HOOKS,
  manifestsAbove,
  PACKAGE_MANAGERS,
  packageManifests,
  SCRIPT_RUNNERS,
  scriptCall,
} from "./package-scripts";
import { helpersOf, isJudgingScript, isProductPath, isShell, locate } from "./scripts";
import { readsSettings } from "./settings";
import { looseName } from "./test-names";

/** How many wrappers and scripts deep a check is followed. */
const MAX_TRACE_DEPTH = 32;

const INTERPRETERS =
  /^(node|nodejs|tsx|ts-node|vite-node|zx|deno|bun|python[\d.]*|pypy3?|ruby|php|perl|lua|bash|sh|dash|zsh|source|\.|go)$/;
const LOADS =
  /^(-r|--require|--import|--(experimental-)?loader|--preload|--(test-)?reporter|--env-file(-if-exists)?|--test-global-setup|--setupFiles\w*|--globalSetup|--file|--bootstrap|-p)$/;
const CONFIGURES = /^(-c|-p|--config(-file|uration)?|--project|--tsconfig|--rcfile|--ignore-path|--cov-config)$/;
const TEXT_TOOLS =
  /^(e?grep|rg|wc|cat|cp|mv|rm|mkdir|head|tail|jq|sed|test|\[|ls|diff|cmp|sort|cut|tar|git|sh|bash|gcc|cc|pip3?|uv)$/;
const LOADABLE = /\.([cm]?[jt]sx?|py|rb|php)$|\.env\b/;
const SOURCE_ONLY = /^(--check|-c|-n|-l|-e|--eval|-p|--print|--test)$/;

export type Use = "script" | "settings" | "expected" | "makefile";

/** What the checks and the set-up reach when they run on the base. */
export interface Reach {
  /** Names of the programs that run, and the words of check scripts that could name one. */
  programs: Set<string>;
  files: Map<string, Use>;
  /** The scripts that are asked for by name, by manifest. The manifest need not exist. */
  scripts: Map<string, Set<string>>;
  /** The scripts that are asked of every package. */
  everywhere: Set<string>;
  /** Paths that a command runs or reads and that the base lacks. */
  missing: Set<string>;
  /** Where commands run, and where `PYTHONPATH` points. */
  folders: Set<string>;
  pathFolders: Set<string>;
}

interface Step extends Place {
  prepares: boolean;
  depth: number;
}

export async function trace(contract: Contract, base: Tree): Promise<Reach> {
  const tracer = new Tracer(base, contract.objective);
  const { setup, env, services } = contract.workspace;
  const step: Step = { folder: "", observed: false, prepares: false, depth: 0 };
  await tracer.variables(env, step);
  for (const check of contract.acceptance.checks) await tracer.script(check.run, { ...step, prepares: check.build });
  // Whatever a scan or a metric runs outside the product's own folders is what does the measuring.
  for (const command of contract.acceptance.declared.flatMap((check) => judgingCommand(check) ?? []))
    await tracer.script(command, { ...step, prepares: true });
  for (const service of services) await tracer.script(service.run, step);
  if (setup !== undefined) await tracer.script(setup, { ...step, prepares: true });
  return tracer.reach;
}

class Tracer {
  readonly reach: Reach = {
    programs: new Set(),
    files: new Map(),
    scripts: new Map(),
    everywhere: new Set(),
    missing: new Set(),
    folders: new Set([""]),
    pathFolders: new Set(),
  };
  private readonly seen = new Set<string>();

  constructor(
    private readonly base: Tree,
    private readonly objective: string,
  ) {}

  async script(text: string, step: Step): Promise<void> {
    const key = JSON.stringify([text, step.folder, step.observed, step.prepares, step.file]);
    if (this.seen.has(key) || step.depth > MAX_TRACE_DEPTH) return;
    this.seen.add(key);
    for (const command of commandsOf(text, step)) {
      const here = { ...step, folder: command.folder, observed: command.observed, depth: step.depth + 1 };
      await this.variables(command.env, here);
      await this.command(command.words, here);
    }
  }

  async variables(env: Command["env"], step: Step): Promise<void> {
    const folders = (list = ""): string[] =>
      list
        .split(":")
        .flatMap((entry) =>
          /^[/$~]|^$/.test(entry.replace(/^\$\{?PWD\}?|^\/workspace/, "."))
            ? []
            : [resolve(step.folder, entry.replace(/^\$\{?PWD\}?|^\/workspace/, "."))],
        );
    folders(env.PATH).forEach((folder) => this.reach.pathFolders.add(folder));
    folders(env.PYTHONPATH).forEach((folder) => this.reach.folders.add(folder));
    await this.options(`${env.NODE_OPTIONS ?? ""} ${env.PYTEST_ADDOPTS ?? ""}`.split(/\s+/), step, true);
    if (env.BASH_ENV) await this.run(env.BASH_ENV, { ...step, prepares: true });
  }

  private async command([name, ...args]: string[], step: Step): Promise<void> {
    if (name === undefined || step.depth > MAX_TRACE_DEPTH) return;
    const program = nameOf(name);
    const deeper = { ...step, depth: step.depth + 1 };
    this.reach.programs.add(program);
    this.reach.folders.add(step.folder);
    this.expectedFiles(program, args, step);
    if (!TEXT_TOOLS.test(program))
      await this.options(args, step, readsSettings(program) && !INTERPRETERS.test(program));

    if (name.includes("/")) await this.run(name, step);
    else for (const folder of this.reach.pathFolders) await this.run(name, { ...step, folder });

    const assigned = args.flatMap((word) => (/^\w+=/.test(word) ? [word.split(/=(.*)/s, 2)] : []));
    await this.variables(Object.fromEntries(assigned), step);
    if (
      /^(cross-env|c8|nyc|corepack|dotenv|xvfb-run)$/.test(program) ||
      /^(coverage|pipenv|pdm|hatch) run$/.test(`${program} ${args[0]}`)
    ) {
      const at = args.findIndex((word) => !/^-|^\w+=|^run$|^\.env/.test(word));
      if (at !== -1)
        await this.command(
          args.slice(at).map((word, index) => (index === 0 ? word.replace(/(?<=.)@.*/, "") : word)),
          deeper,
        );
    }
    if (program === "make" || program === "gmake") return this.make(args, step);
    if (PACKAGE_MANAGERS.test(program) || SCRIPT_RUNNERS.test(program))
      await this.packageScripts(program, args, deeper);
    if (program === "node" && args[0] === "--run") return this.packageScripts("npm", args.slice(1), deeper);
    if (INTERPRETERS.test(program)) await this.interpreter(args, deeper);
    else if (/\.(py|[cm]?[jt]s)$/.test(name) && !name.includes("/")) await this.run(name, step);
    for (const inner of innerCommands(program, args)) {
      if ("script" in inner && isKnown(inner.script)) await this.script(inner.script, deeper);
      if ("command" in inner && !INTERPRETERS.test(program)) await this.command(inner.command.filter(isKnown), deeper);
    }
  }

  private async interpreter(args: string[], step: Step): Promise<void> {
    const [file] = operandsOf(args, new RegExp(`${LOADS.source}|^-[WXIo]$|^-\\w+o$`)).filter((word) => word !== "run");
    if (file === undefined) return;
    const options = args.slice(0, args.indexOf(file));
    if (options.at(-1) === "-m") {
      await this.run(file.replaceAll(".", "/"), step);
      return this.command(args.slice(options.length), step);
    }
    const installed = /node_modules\/(?:\.bin\/|@[^/]+\/)?([^/]+)/.exec(file)?.[1];
    if (installed)
      return this.command([installed.replace(/^typescript$/, "tsc"), ...args.slice(options.length + 1)], step);
    const isShellFlag = (word: string): boolean => word === "-e" && /\.(ba)?sh$/.test(file);
    if (!options.some((word) => SOURCE_ONLY.test(word) && !isShellFlag(word))) await this.run(file, step);
  }

  private async run(written: string, step: Step): Promise<void> {
    const path = locate(this.base, step.folder, written);
    this.reach.missing.add(resolve(step.folder, written));
    const text = path && (await this.base.text(path));
    if (!path || text === undefined) return;
    if (!isJudgingScript({ ...step, path, text, objective: this.objective })) return;
    if (!isShell(path, text)) return this.code(path, step);
    this.reach.files.set(path, "script");
    await this.script(text, { ...step, file: path, observed: false });
  }

  /** A script in a language that is not parsed here. Any of its words could be a program that it starts. */
  private async code(path: string, step: Step): Promise<void> {
    if (this.reach.files.has(path)) return;
    this.reach.files.set(path, /\.(json|txt|csv|ya?ml|out)$/i.test(path) ? "expected" : "script");
    const text = (await this.base.text(path)) ?? "";
    if (/child_process|subprocess|execa|os\.system|pytest\.main/.test(text))
      for (const word of text.match(/[\w-]+/g) ?? []) this.reach.programs.add(word);
    for (const helper of helpersOf(this.base, path, text, step.folder)) await this.code(helper, step);
  }

  private async options(args: string[], step: Step, isTool: boolean): Promise<void> {
    for (const written of isTool ? optionValues(args, CONFIGURES) : []) {
      const path = resolve(step.folder, written);
      if (
        this.base.paths.has(path) &&
        !/\.(c|cc|cpp|py|rb|php|sh)$|(^|\/)(package\.json|pyproject\.toml)$/.test(path) &&
        (/config|rc\b|ignore/i.test(nameOf(path)) || !/\.[cm]?[jt]sx?$/.test(path))
      )
        this.reach.files.set(path, "settings");
    }
    for (const written of optionValues(args, LOADS)) {
      const path =
        locate(this.base, step.folder, written) ?? locate(this.base, step.folder, written.replaceAll(".", "/"));
      if (path === undefined) this.reach.programs.add(written.split("/")[0]!);
      else if (!LOADABLE.test(path)) continue;
      else if (!isProductPath(path) || /setup|register|preload|loader/i.test(path)) await this.code(path, step);
    }
  }

  private expectedFiles(program: string, args: string[], { folder }: Step): void {
    const named = args.flatMap((word) => this.matching(resolve(folder, word)));
    const compares = /^(diff|cmp|comm)$/.test(program);
    const expected = named.filter(
      (path) =>
        looseName(path) !== undefined || (compares && /(^|[/._-])(want|answers?|ref|reference|correct)\b/i.test(path)),
    );
    // With one side of a comparison produced on the spot, the other is what it must equal.
    const onlySide =
      compares &&
      expected.length === 0 &&
      named.length === 1 &&
      /\.(txt|out)$/.test(named[0]!) &&
      !this.objective.includes(nameOf(named[0]!));
    for (const path of onlySide || (/^(sha\d*|md5)sum$/.test(program) && args.includes("-c")) ? named : expected)
      if (!this.reach.files.has(path)) this.reach.files.set(path, "expected");
  }

  private matching(path: string): string[] {
    if (this.base.paths.has(path)) return [path];
    if (!/^[\w./*-]{1,200}$/.test(path) || !path.includes("*")) return [];
    const matches = picomatch(path);
    return [...this.base.paths].filter((each) => matches(each));
  }

  private async make(args: string[], step: Step): Promise<void> {
    const folder = resolve(step.folder, optionValues(args, /^(-C|--directory)$/)[0] ?? ".");
    const given = optionValues(args, /^(-f|--file|--makefile)$/);
    const files = new Set((given.length > 0 ? given : MAKEFILE_NAMES).map((name) => resolve(folder, name)));
    if (![...files].some((path) => this.base.paths.has(path)))
      return files.forEach((path) => this.reach.missing.add(path));
    let text = "";
    for (const path of files) {
      this.reach.files.set(path, "makefile");
      const own = (await this.base.text(path)) ?? "";
      includesOf(own).forEach((included) => files.add(resolve(folder, included)));
      text += `${own}\n`;
    }
    const goals = operandsOf(args, /^(-C|-f|--directory|--file)$/).filter((word) => !/=|^\d+$/.test(word));
    for (const line of recipesOf(text, goals)) await this.script(line, { ...step, folder, file: undefined });
  }

  private async packageScripts(program: string, args: string[], step: Step): Promise<void> {
    const call = scriptCall(program, args, step.folder);
    const asked = call.installs ? [...call.names, ...LIFECYCLE_HOOKS] : call.names;
    const above = manifestsAbove(this.base, call.folder);
    if (call.everyPackage) call.names.forEach((name) => this.reach.everywhere.add(name));
    else
      for (const path of above)
        this.reach.scripts.set(path, new Set([...(this.reach.scripts.get(path) ?? []), ...call.names]));

    let found = false;
    for (const path of call.everyPackage || call.installs ? packageManifests(this.base) : above) {
      const scripts = tableOf(readTable(JSON_FORMAT, await this.base.text(path))?.scripts);
      for (const [name, text] of Object.entries(scripts)) {
        const isMain = asked.some((each) => isCalled(each, name));
        if (!isMain && !asked.some((each) => isCalled(each, name.replace(/^(pre|post)/, "")))) continue;
        found = true;
        const prepares = step.prepares || !isMain || name.startsWith("build");
        await this.script(String(text), { ...step, folder: folderOf(path), file: undefined, prepares });
      }
    }
    if (!found) await this.command(call.fallback, { ...step, folder: call.folder });
  }
}
