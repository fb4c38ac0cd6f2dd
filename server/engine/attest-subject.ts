import { dirname, isAbsolute } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { openHistory, type History } from "@/server/workspace/branch/history";
import { isTrackedBy, provenanceOf, repositoriesAlong } from "@/server/workspace/branch/provenance";
import { findSpan, findWork, NoWorkHere, type Span, type SpanRequest } from "@/server/workspace/branch/span";
import { findRepository } from "@/server/workspace/capture/repository";
import { readGitUrl } from "@/server/workspace/capture/url";
import type { UserRepository } from "@/server/workspace/git/user-repository";
import type { RawPath } from "@/server/workspace/paths";
import { existingFolder } from "@/server/workspace/source";
import type { GitAccess } from "@/server/workspace/transport/transport";
import { TrustedInputs } from "./attest-inputs";
import { validContract } from "./start";
import { locate } from "./starting-files";

export interface SubjectRequest extends Omit<SpanRequest, "contractRef"> {
  /** Where the contract lies, as an absolute path. It need not exist in the work tree. */
  file?: string | undefined;
  /** The contract as the caller has it. The base's version of `file` takes its place. */
  contractText?: string | undefined;
  /** A folder of the repository, for a contract that names no source. */
  workingDirectory?: string | undefined;
}

/** What is attested, and against what. */
export interface Subject {
  contractText: string;
  contract: Contract;
  inputs: TrustedInputs;
  span: Span;
  subfolder: RawPath;
}

/**
 * The contract names the repository and may name its base, yet has to be read from that base. So a file that the
 * branch tracks is first read from the base of the repository that it lies in, and only then is it believed.
 */
export async function findSubject(request: SubjectRequest, scratch: string, access: GitAccess): Promise<Subject> {
  const { file, ref, workingDirectory } = request;
  const { roots } = access;
  if (file !== undefined) await roots.requirePath(file, "The contract");
  if (workingDirectory !== undefined) await roots.requirePath(workingDirectory, "The working directory");
  const histories = new Map<string, Promise<History>>();
  const open = (repository: UserRepository): Promise<History> => {
    const history =
      histories.get(repository.top) ??
      roots.requireSource(repository.top).then(() => openHistory(repository, scratch, access));
    histories.set(repository.top, history);
    return history;
  };
  const spanIn = (history: History, contract?: Contract): Promise<Span> =>
    findSpan(history, { ...request, contractRef: contract?.workspace.ref });
  const sourceOf = (contract: Contract): string | undefined => locate(contract.workspace.source, file && dirname(file));

  /** The repository on the way to the path in which the branch decides what lies there. */
  async function controlling(path: string, evenUntracked: boolean): Promise<History | undefined> {
    for (const repository of await repositoriesAlong(path)) {
      if (!(await roots.has(repository.top))) continue;
      const history = await open(repository);
      const work = await findWork(history, ref);
      if (work && (evenUntracked || (await isTrackedBy(history, work, path)))) return history;
    }
    return undefined;
  }

  async function historyOf(contract: Contract): Promise<History> {
    const source = sourceOf(contract);
    if (source !== undefined && !isAbsolute(source)) {
      return openHistory({ name: readGitUrl(source).shown, url: source, settings: [], access }, scratch, access);
    }
    const folder = source ?? workingDirectory;
    if (folder !== undefined) await roots.requireSource(folder);
    const history = folder === undefined ? undefined : await controlling(folder, false);
    const repository = history?.repository ?? (folder && (await findRepository(await existingFolder(folder))));
    if (repository) return open(repository);
    const fix = "Point workspace.source at one, or run this inside the repository.";
    throw new BelayError("bad_input", `${folder ?? "This contract"} is in no git repository. ${fix}`);
  }

  async function firstSpan(): Promise<Span> {
    const history = file === undefined ? undefined : await controlling(file, request.contractText === undefined);
    try {
      if (history) return await spanIn(history);
    } catch (error) {
      // A repository of contracts may happen to have a ref of this name, such as HEAD.
      if (!(error instanceof NoWorkHere) || request.contractText === undefined) throw error;
    }
    const { contract } = parsed(request.contractText, file);
    return spanIn(await historyOf(contract), contract);
  }

  async function readFrom(span: Span): Promise<Omit<Subject, "span" | "subfolder">> {
    const inputs = new TrustedInputs(span, roots);
    const text = file === undefined ? request.contractText : await inputs.contract(file, request.contractText);
    return { inputs, ...parsed(text, file) };
  }

  let span = await firstSpan();
  let read = await readFrom(span);
  const source = sourceOf(read.contract);
  if (source !== undefined && isAbsolute(source)) await roots.requirePath(source, "The source");
  const isInBase = source !== undefined && isAbsolute(source) && (await provenanceOf(source, span)).from !== "operator";
  const history = isInBase ? span.history : await historyOf(read.contract);
  if (history !== span.history) span = await spanIn(history, read.contract);
  else if (request.base === undefined && read.contract.workspace.ref !== undefined) {
    span = await spanIn(history, read.contract);
    read = await readFrom(span);
  }
  return { ...read, span, subfolder: await subfolderOf(sourceOf(read.contract), span) };
}

function parsed(text: string | undefined, file: string | undefined): { contractText: string; contract: Contract } {
  if (text !== undefined) return { contractText: text, contract: validContract(text, file) };
  const fix = "Check the path, and that it is a text file that you may read.";
  throw new BelayError("bad_input", `Cannot read the contract ${file}, and no base commit has it. ${fix}`);
}

async function subfolderOf(source: string | undefined, span: Span): Promise<RawPath> {
  if (source === undefined || !isAbsolute(source)) return "";
  const found = await provenanceOf(source, span);
  if (found.from === "base") return found.path;
  const fix = "Check workspace.source, or name a later base with --base.";
  throw new BelayError("bad_input", `The base has no folder ${JSON.stringify(source)}. ${fix}`);
}
