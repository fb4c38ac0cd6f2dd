import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { outlastOutage } from "@/server/database/outlast";
import type { EvalView } from "@/server/learning/evals/read";
import type { EvalRequest, WantedVariant } from "@/server/learning/evals/start";
import { packageRoot } from "@/server/machine/package-root";
import { TRIALS_HELD } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import { isFolder } from "@/server/sandbox/paths";
import { withConnection, type Connection } from "../connect";
import { evalText } from "../evals/result-text";
import { removeOthers, storeCases } from "../evals/store-suite";
import { readSuiteFolder, requireKnown } from "../evals/suite-folder";
import { EXIT, httpStatusOf } from "../exit";
import { secretsToGive } from "../given-secrets";
import { print, printJson, tell, type JsonOption } from "../output";
import { Progress } from "../progress";
import type { ProjectOption } from "../project-option";
import { shutdownSignal } from "../shutdown";

const LOOK_EVERY_MS = 250;
const BUNDLED = "starter";

interface Reporting extends JsonOption {
  junit?: string;
}

export interface Options extends Reporting, ProjectOption {
  case?: string[];
  split?: Split;
  suite?: string;
  judge?: string;
  concurrency: number;
  maxUsd?: number;
}

type CasesRequest = Omit<EvalRequest, "variants" | "prove"> & ProjectOption;
type Varying = Partial<Record<"model" | "agent" | "harness", string[]>>;
export type Work = (evalId: string, stop: AbortSignal) => Promise<void>;

export function runEval(suite: string, options: Options & Varying & { trials: number }): Promise<number> {
  return startAndAttend(suite, options, { trials: options.trials, variants: variantsOf(options) });
}

export function prove(suite: string, options: Options): Promise<number> {
  return startAndAttend(suite, options, { prove: true });
}

export function resume(id: string, options: Reporting): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.evals.resume.mutate({ id });
    return attend(connection, await workerIfAlone(connection), id, options);
  });
}

export function cancel(id: string, { json }: JsonOption): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.evals.cancel.mutate({ id });
    const work = await workerIfAlone(connection);
    if (work) await followAndWork(connection, work, id, true);
    if (json) printJson({ id });
    else print(`Cancelled ${id}.`);
    return EXIT.ok;
  });
}

export function show(id: string, options: Reporting): Promise<number> {
  return withConnection((connection) => report(connection, id, options).then(() => EXIT.ok));
}

/** An option that is given once holds for every variant. */
function variantsOf({ model = [], agent = [], harness = [] }: Varying): WantedVariant[] {
  const count = Math.max(1, model.length, agent.length, harness.length);
  if ([model, agent, harness].some(({ length }) => length > 1 && length < count)) {
    throw new BelayError("bad_input", `Give --model, --agent and --harness each once, or ${count} times.`);
  }
  return Array.from({ length: count }, (_none, place) => {
    const pick = (values: string[]): string | undefined => values[values.length > 1 ? place : 0];
    return { model: located(pick(model)), agent: pick(agent), harness: pick(harness) };
  });
}

/** A replay file on the command line is relative to the working folder. */
export function located(model: string | undefined): string | undefined {
  return model?.startsWith("replay/") ? `replay/${resolve(model.slice("replay/".length))}` : model;
}

function startAndAttend(
  argument: string,
  options: Options,
  terms: { trials?: number; variants?: WantedVariant[]; prove?: boolean },
): Promise<number> {
  return withCases(argument, options, async (connection, work, request) => {
    const { id } = await connection.api.evals.start.mutate({ ...request, ...terms });
    if (!options.json) tell(`Started ${id}${connection.publicUrl ? `: ${connection.publicUrl}/evals/${id}` : "."}`);
    return attend(connection, work, id, options);
  });
}

/** Stores a folder's cases, or finds a stored suite's, and gives `start` the request that names them. */
export async function withCases(
  argument: string,
  options: Options,
  start: (connection: Connection, work: Work | undefined, request: CasesRequest) => Promise<number>,
): Promise<number> {
  const { project, split, concurrency, maxUsd, case: wanted } = options;
  const path = folderAt(argument);
  const folder = path === undefined ? undefined : await readSuiteFolder(path);
  if (folder?.warning) tell(`belay: warning: ${oneLine(folder.warning)}`);
  if (folder && wanted)
    requireKnown(
      wanted,
      folder.cases.map(({ name }) => name),
      "--case names",
    );
  const isWanted = ({ name }: { name: string }): boolean => wanted?.includes(name) ?? true;
  const destination = { suite: folder ? (options.suite ?? folder.name) : argument, project };

  return withConnection(async (connection) => {
    // First, so that a machine with no sandbox refuses before there is an eval.
    const work = await workerIfAlone(connection);
    const own = folder?.cases.filter(isWanted);
    const cases = own ? await storeCases(connection, destination, own) : await storedCases(connection, destination);
    if (folder && !wanted) await removeOthers(connection, destination, folder.cases);
    requireKnown(
      wanted ?? [],
      cases.map(({ name }) => name),
      "--case names",
    );
    const secrets = Object.assign({}, ...(own ?? []).map(({ text }) => secretsToGive(connection, text)));
    const caseIds = cases.filter(isWanted).map(({ id }) => id);
    const caps = { split, concurrency, maxUsd, judge: located(options.judge) };
    return start(connection, work, { ...destination, caseIds, ...caps, secrets });
  });
}

/** Undefined for what can only be the name of a stored suite. */
function folderAt(argument: string): string | undefined {
  if (isFolder(argument)) return argument;
  if (argument === BUNDLED) return join(packageRoot(), "examples", "evals", BUNDLED);
  if (existsSync(argument))
    throw new BelayError("bad_input", `${argument} is a file. Name the folder that holds the contracts.`);
  if (/^[./~]|\/$/.test(argument)) throw new BelayError("bad_input", `There is no folder ${argument}. Check the path.`);
  return undefined;
}

async function storedCases(
  { api }: Connection,
  { suite, project }: { suite: string } & ProjectOption,
): Promise<{ id: string; name: string }[]> {
  const { items } = await api.cases.list.query({ suite, project }).catch((error: unknown) => {
    if (httpStatusOf(error) !== 404) throw error;
    throw new BelayError("bad_input", `There is no folder ${suite}. ${messageOf(error)}`);
  });
  if (items.length === 0) throw new BelayError("bad_input", `The suite "${suite}" has no cases left.`);
  return items;
}

export async function workerIfAlone({ settings, journal }: Connection): Promise<Work | undefined> {
  if (!journal) return undefined;
  const [{ selectSandbox }, { workOnEval }] = await Promise.all([
    import("@/server/sandbox/select"),
    import("@/workers/solo"),
  ]);
  const sandbox = await selectSandbox(settings);
  return (evalId, stop) => workOnEval({ settings, journal, sandbox }, evalId, stop);
}

async function attend(connection: Connection, work: Work | undefined, id: string, options: Reporting): Promise<number> {
  const hasFinished = await followAndWork(connection, work, id, options.json ?? false);
  const view = await report(connection, id, options);
  if (hasFinished) return view.succeeded ? EXIT.ok : EXIT.notVerified;
  tellHowToGoOn(work, `belay evals resume ${id}`);
  return EXIT.interrupted;
}

export function tellHowToGoOn(work: Work | undefined, command: string): void {
  tell(`\n${work ? "Stopped. Go on" : "The eval goes on in the server. Follow it"} with "${command}".`);
}

/** Resolves with whether the eval has finished. */
export function followAndWork(
  connection: Connection,
  work: Work | undefined,
  id: string,
  quiet: boolean,
): Promise<boolean> {
  const working = work && ((stop: AbortSignal) => work(id, stop));
  return sideBySide((stop) => follow(connection, id, quiet, stop), working, `belay evals resume ${id}`);
}

/** Follows and works until either ends, or the process is told to. `resuming` is the command that goes on after a failure. */
export async function sideBySide(
  following: (stop: AbortSignal) => Promise<boolean>,
  working: ((stop: AbortSignal) => Promise<void>) | undefined,
  resuming: string,
): Promise<boolean> {
  const done = new AbortController();
  const stop = AbortSignal.any([shutdownSignal(), done.signal]);
  const [followed, worked] = await Promise.allSettled([
    following(stop).finally(() => done.abort()),
    working?.(stop).finally(() => done.abort()),
  ]);
  if (followed.status === "fulfilled" && worked.status === "fulfilled") return followed.value;
  const cause: unknown = [worked, followed].find((each) => each.status === "rejected")?.reason;
  throw new BelayError("setup", `${oneLine(messageOf(cause))} Nothing is lost: go on with "${resuming}".`, { cause });
}

async function follow({ api }: Connection, id: string, quiet: boolean, stop: AbortSignal): Promise<boolean> {
  const progress = new Progress();
  let [shown, wasHeld] = ["", false];
  try {
    while (!stop.aborted) {
      const { status, states, held } = await outlastOutage(() => api.evals.progress.query({ id }), stop);
      if (status === "finished") return true;
      if (held > 0 && !wasHeld) progress.show([{ tone: "warn", text: TRIALS_HELD }]);
      wasHeld = held > 0;
      const all = Object.values(states).reduce((total, count) => total + count, 0);
      const line = `${all - states.waiting - states.running} of ${all} trials have ended, and ${states.passed} passed`;
      if (!quiet && line !== shown) progress.busy((shown = line));
      await sleep(LOOK_EVERY_MS);
    }
    return false;
  } finally {
    progress.pause();
  }
}

async function report({ api }: Connection, id: string, { json, junit }: Reporting): Promise<EvalView> {
  const view = (await api.evals.get.query({ id })) as EvalView;
  if (json) printJson(view);
  else print(evalText(view));
  if (junit === undefined) return view;
  const { xml } = await api.evals.junit.query({ id });
  try {
    await mkdir(dirname(junit), { recursive: true });
    await writeFile(junit, xml);
  } catch (error) {
    const fix = `Name another file with "belay evals show ${id} --junit FILE".`;
    throw new BelayError("bad_input", `Cannot write ${junit} (${codeOf(error)}). ${fix}`);
  }
  return view;
}
