import { tableOf, valueAt, type Table } from "@/server/base/tables";
import type { Tree } from "@/server/base/text-tree";
import { survey } from "@/server/policy/invocations";
import type { DetectedCheck } from "./ecosystem";

export interface Manager {
  name: "npm" | "pnpm" | "yarn";
  install: string;
  /** Runs an installed package's program. */
  exec: string;
  runInAll(script: string): string;
}

const TEST_SCRIPTS = ["test", "test:ci", "test:run", "test:unit"];
const TYPE_SCRIPTS = ["typecheck", "type-check", "check-types", "check:types", "test:types", "types", "tsc"];
const WATCH_FLAG = / --watch(All)?(=true)?(?= |$)/g;
const WATCHES = /\b(nodemon|vitest (watch|dev)|cypress open)\b|\b(tsc|mocha|vitest|ava)\b[^&|;]* -w\b| --ui\b/;
const REWRITES = / --(fix|write|apply)\b/;
const SHELL_SYNTAX = /[|;&<>()#`$]/;

/** Checkpoints leave `node_modules` out, so an agent that runs the check changes nothing. */
const JUNIT = "node_modules/.cache/junit.xml";

/** What makes each runner end by itself, and name every test. */
const RUNNERS: Record<string, { once?: string; named?: string; report?: string }> = {
  vitest: { once: "--run", named: `--reporter=default --reporter=junit --outputFile.junit=${JUNIT}`, report: JUNIT },
  mocha: { named: "--reporter=tap", report: "tap" },
  ava: { named: "--tap", report: "tap" },
  "react-scripts": { once: "--watchAll=false" },
  ng: { once: "--watch=false" },
};

export function scriptOf(manifest: Table, name: string): string | undefined {
  const script = valueAt(manifest, ["scripts", name]);
  return typeof script === "string" && !onlyTalks(script) ? script.trim() : undefined;
}

export function dependenciesOf(manifest: Table): Set<string> {
  const lists = [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies];
  return new Set(lists.flatMap((list) => Object.keys(tableOf(list))));
}

/** Lint, build and types. A build comes before the types, which may need what it makes. */
export async function scriptChecks(files: Tree, manifest: Table, manager: Manager): Promise<DetectedCheck[]> {
  const first = (names: string[]): string | undefined => {
    const name = names.find((each) => {
      const script = scriptOf(manifest, each);
      return script !== undefined && !watches(script) && !REWRITES.test(script);
    });
    return name && `${manager.name} run ${name}`;
  };
  const [lint, build] = [first(["lint", "lint:check"]), first(["build"])];
  const types = first(TYPE_SCRIPTS) ?? (await compilerCommand(files, manifest, manager));
  const checks: DetectedCheck[] = [];
  if (lint) checks.push({ name: "lint", run: lint, stage: "syntax" });
  if (build) checks.push({ name: "build", run: build, stage: "types", build: true });
  if (types) checks.push({ name: "types", run: types, stage: "types" });
  return checks;
}

export function testCheck(manifest: Table, manager: Manager): DetectedCheck | undefined {
  const scripts = TEST_SCRIPTS.map((name) => ({ name, script: scriptOf(manifest, name) ?? "" }));
  const ending = scripts.find(({ script }) => script !== "" && !watches(script));
  if (ending) {
    const { flags, ...report } = runnerOptions(ending.script);
    const call = ending.name === "test" && manager.name === "npm" ? "npm test" : `${manager.name} run ${ending.name}`;
    const run = [call, ...(flags && manager.name === "npm" ? ["--"] : []), flags].join(" ").trim();
    return { name: "tests", run, stage: "unit", ...report };
  }
  // Every script watches, so the runner is called without the flag.
  const direct = scripts[0]!.script.replace(WATCH_FLAG, "");
  if (!/^(jest|vitest|mocha|ava|node)\b/.test(direct) || watches(direct) || SHELL_SYNTAX.test(direct)) return undefined;
  const { flags, ...report } = runnerOptions(direct);
  const run = `${direct.startsWith("node") ? "" : manager.exec} ${direct} ${flags}`.trim();
  return { name: "tests", run, stage: "unit", ...report };
}

/** Flags given to a script reach only its last command. */
function runnerOptions(script: string): { flags: string; report?: string } {
  const last = script.split("&&").at(-1)!;
  const words = SHELL_SYNTAX.test(last) ? [] : last.trim().split(/\s+/);
  const name = words.find((word) => Object.hasOwn(RUNNERS, word));
  if (name === undefined) return { flags: "" };
  const { once, named, report } = RUNNERS[name]!;
  const endsAlready = words.slice(words.indexOf(name)).some((word) => /^(--)?run$|^--watch\w*=false$/.test(word));
  const hasReporter = words.some((word) => /^(--reporter|--outputFile|--tap|-R$)/.test(word));
  const flags = [endsAlready ? undefined : once, hasReporter ? undefined : named].filter(Boolean).join(" ");
  return { flags, ...(report && !hasReporter && { report }) };
}

async function compilerCommand(files: Tree, manifest: Table, { exec }: Manager): Promise<string | undefined> {
  const settings = await files.text("tsconfig.json");
  if (settings === undefined || !dependenciesOf(manifest).has("typescript")) return undefined;
  if (/\btsc\b/.test(scriptOf(manifest, "build") ?? "")) return undefined;
  // Settings that only refer to others name no file, so `--noEmit` would check nothing.
  return `${exec} tsc ${settings.includes('"references"') ? "-b" : "--noEmit"}`;
}

function watches(script: string): boolean {
  return script.search(WATCH_FLAG) !== -1 || WATCHES.test(script);
}

/** As the test script that `npm init` writes does. */
function onlyTalks(script: string): boolean {
  return survey(script).invocations.every(({ program }) => /^(echo|printf|exit|true|false|:)$/.test(program));
}
