import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, relative, resolve } from "node:path";
import { parse } from "yaml";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { parseContract } from "@/server/contract/parse";
import type { Draft } from "@/server/drafting/draft";
import type { Answer } from "@/server/drafting/prompt";
import { withConnection, type Connection } from "../connect";
import { loadContract } from "../contract-file";
import { contractInput } from "../contract-input";
import { askAnswers, askChange, askNext, askOverwrite, questionsText, remarksText, showDraft } from "../draft-dialogue";
import { EXIT, reportFailure } from "../exit";
import { canAsk } from "../follow";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal, unlessStopped } from "../shutdown";
import { tryOnBase, tryoutText } from "../tryout";

const REPLAY_PREFIX = "replay/";
const NOT_A_FOLDER = /^(~|[a-z][a-z0-9+.-]*:\/\/|[^/\s][^/\s@]*@[^/\s]+:)/i;

interface Options extends JsonOption, ProjectOption {
  source?: string;
  out?: string;
  force?: boolean;
  from?: string;
  answer?: string[];
  model?: string;
  usd?: number;
}

interface Drafting {
  connection: Connection;
  options: Options;
  /** Where the contract's relative paths start. */
  directory: string;
  stop: AbortSignal;
  redraft(contract: string, answers: Answer[]): Promise<Draft>;
}

export async function draft(request: string, options: Options): Promise<number> {
  const { out, from, json, project, usd } = options;
  const asks = !json && canAsk();
  const directory = dirname(resolve(out ?? from ?? "contract.yaml"));
  refuseBadTarget(options, directory, asks);
  const earlier = from === undefined ? undefined : await loadContract(from);
  if (earlier && !earlier.report.valid) return EXIT.badInput;

  const stop = shutdownSignal();
  const source = sourceOf(options, asks || out !== undefined ? directory : undefined);
  const model = options.model?.startsWith(REPLAY_PREFIX)
    ? REPLAY_PREFIX + resolve(options.model.slice(REPLAY_PREFIX.length))
    : options.model;
  const said = (options.answer ?? []).map((answer): Answer => ({ answer }));
  const work = async (connection: Connection): Promise<number> => {
    const reading = readingOf(earlier?.text, source, model);
    const { upload } = await contractInput(connection, reading, directory);
    async function redraft(contract: string | undefined, answers: Answer[]): Promise<Draft> {
      if (!json) tell("Drafting…");
      said.push(...answers);
      const input = { request, contract, answers: said, source, directory, upload, model, usd, project };
      return connection.api.contracts.draft.mutate(input, { signal: stop });
    }
    const first = await redraft(earlier?.text, []);
    return asks ? discuss({ connection, options, directory, stop, redraft }, first) : handOver(first, options);
  };
  return (await unlessStopped(stop, () => withConnection(work))) ?? EXIT.interrupted;
}

/** A contract that names the files which the draft reads, for a server that needs them uploaded. */
function readingOf(earlier: string | undefined, source: string | undefined, model: string | undefined): string {
  const terms = earlier === undefined ? {} : (parse(earlier, { merge: true }) as Record<string, object | undefined>);
  const workspace = { ...terms.workspace, ...(source !== undefined && { source }) };
  const agent = model?.startsWith(REPLAY_PREFIX) ? { model } : undefined;
  return JSON.stringify({ objective: "Draft it.", workspace, acceptance: terms.acceptance, agent });
}

/** Before a model is paid. */
function refuseBadTarget({ out, from, force }: Options, directory: string, asks: boolean): void {
  if (out === undefined) return;
  const refuse = (cause: string): never => {
    throw new BelayError("bad_input", `Cannot write ${out}: ${cause}`);
  };
  if (!existsSync(directory) || !statSync(directory).isDirectory()) refuse("its folder does not exist. Make it first.");
  if (existsSync(out) && statSync(out).isDirectory()) refuse("it is a folder. Name a file in it.");
  if (existsSync(out) && !force && !asks) refuse("it exists. Name another file, or add --force.");
  if (from !== undefined && dirname(resolve(from)) !== directory) {
    refuse(`the relative paths of ${from} would change their meaning. Name a file in the same folder.`);
  }
}

/** As the contract will have it: relative to its file's folder, or absolute when that is not known. */
function sourceOf({ source, from }: Options, folder: string | undefined): string | undefined {
  if (source === undefined && from !== undefined) return undefined;
  if (source !== undefined && NOT_A_FOLDER.test(source)) return source;
  const absolute = resolve(source ?? ".");
  return folder === undefined ? absolute : relative(folder, absolute) || ".";
}

async function handOver(drafted: Draft, { out, force = false, json }: Options): Promise<number> {
  if (out !== undefined) await write(out, drafted.contract, force);
  if (json) printJson({ ...drafted, file: out === undefined ? null : resolve(out) });
  else {
    if (out === undefined) print(drafted.contract.trimEnd());
    tell([questionsText(drafted), remarksText(drafted), out && nextSteps(out)].filter(Boolean).join("\n\n"));
  }
  return EXIT.ok;
}

async function discuss(drafting: Drafting, first: Draft): Promise<number> {
  const { connection, options, directory, stop } = drafting;
  let [current, isNew] = [first, true];
  const revise = async (answers: Answer[]): Promise<void> => {
    if (answers.length > 0) [current, isNew] = [await drafting.redraft(current.contract, answers), true];
  };
  for (;;) {
    if (isNew) showDraft(current);
    isNew = false;
    const file = options.out ?? options.from ?? fileNameOf(current.contract);
    const next = await askNext(current, file, stop);
    try {
      if (next === "leave") {
        tell("Nothing was written.");
        return stop.aborted ? EXIT.interrupted : EXIT.ok;
      }
      if (next === "answer") await revise(await askAnswers(current, stop));
      if (next === "change") await revise(await askChange(stop));
      if (next === "try") {
        tell("Trying set-up and the checks…");
        const input = { contract: current.contract, directory, project: options.project };
        print(`\n${tryoutText(await tryOnBase(connection, input, stop))}\n`);
      }
      const isTaken = existsSync(file);
      if (next === "save" && (!isTaken || options.force || (await askOverwrite(file, stop)))) {
        await write(file, current.contract, isTaken);
        tell(nextSteps(file));
        return EXIT.ok;
      }
    } catch (error) {
      stop.throwIfAborted();
      // The draft in hand has been paid for, and can still be saved.
      reportFailure(error);
    }
  }
}

/** The name is the model's, so it decides no folder and no ending, and takes the place of no file. */
function fileNameOf(contract: string): string {
  const parsed = parseContract(contract);
  const words = (parsed.ok && parsed.contract.name?.toLowerCase().match(/[a-z0-9]+/g)) || ["draft"];
  const stem = words.join("-").slice(0, 60);
  for (let number = 1; ; number++) {
    const file = `${stem}${number > 1 ? `-${number}` : ""}.contract.yaml`;
    if (!existsSync(file)) return file;
  }
}

async function write(file: string, text: string, mayReplace: boolean): Promise<void> {
  await writeFile(file, text, { flag: mayReplace ? "w" : "wx" }).catch((error: unknown) => {
    throw new BelayError(
      "bad_input",
      `Cannot write ${file} (${codeOf(error) ?? messageOf(error)}). Name another with --out.`,
    );
  });
}

function nextSteps(file: string): string {
  return oneLine(`Wrote ${file}. Read it, then: belay check ${file} --try, and belay run ${file}`);
}
