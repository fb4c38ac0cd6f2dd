import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { loginFor } from "@/server/forge/open";
import type { Journal } from "@/server/journal/journal";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import type { Fork } from "@/server/run/fork";
import type { PlanStep } from "@/server/run/plan";
import type { Red } from "@/server/run/test-first";
import type { Upload } from "@/server/run/upload";
import type { Base, HiddenFile } from "@/server/run/values";
import { readHiddenSource } from "@/server/workspace/hidden-source";
import type { Roots } from "@/server/workspace/roots";
import { captureBase } from "@/server/workspace/source";
import { copiesOfContract, hiddenSourcesOf, storeHidden } from "./hidden";
import { requireInputsIn } from "./local-paths";
import { notUploaded, uploadedHidden } from "./uploaded";

const GIT_URL = /^([a-z][a-z0-9+.-]*:\/\/|[^/\s][^/\s@]*@[^/\s]+:)/i;

export interface StartingFiles {
  base: Base;
  hidden: HiddenFile[];
  fork?: Fork;
  steps?: PlanStep[] | undefined;
  reds?: Red[];
}

interface FilesRequest {
  projectId: string;
  contractText: string;
  directory?: string | undefined;
  upload?: Upload | undefined;
  /** More paths of this machine that the agent must not see. */
  withhold?: string[];
}

/** Stores the contract's source and hidden files, from this machine or from an upload. */
export async function readFiles(
  settings: Settings,
  journal: Journal,
  request: FilesRequest,
  contract: Contract,
  roots: Roots,
): Promise<StartingFiles> {
  const { projectId, directory, upload } = request;
  const { blobs, database } = journal;
  const { hidden, withhold } = await readHidden(settings, journal, request, contract, roots);
  const capture = async (source: string | undefined): Promise<Base> =>
    captureBase({
      source,
      ref: contract.workspace.ref,
      scratch: ensureHomeFolder(settings, "scratch"),
      blobs,
      access: { way: settings, roots, login: await loginFor({ settings, database, projectId }, source) },
      exclude: [settings.home],
      withhold: [...withhold, ...(request.withhold ?? [])],
    });
  const { source } = contract.workspace;
  if (!upload) return { base: await capture(locate(source, directory)), hidden };
  if (!upload.base && source !== undefined && !GIT_URL.test(source)) throw notUploaded(source);
  return { base: { ...(upload.base ?? (await capture(source))), uploaded: true }, hidden };
}

/** Stores the contract's hidden files, and says which paths of this machine would give them away. */
export async function readHidden(
  settings: Settings,
  { blobs }: Journal,
  { contractText, directory, upload }: FilesRequest,
  contract: Contract,
  roots: Roots,
): Promise<{ hidden: HiddenFile[]; withhold: string[] }> {
  const sources = hiddenSourcesOf(contract, directory);
  if (upload) {
    const hidden = await storeHidden(sources, (_source, each) => uploadedHidden(upload, each, blobs), blobs);
    return { hidden, withhold: [] };
  }
  await requireInputsIn(roots, { directory, hidden: sources, models: [] });
  const hidden = await storeHidden(sources, (path) => readHiddenSource(path, settings.home), blobs);
  const contractFiles = hidden.length > 0 ? await copiesOfContract(contractText, directory) : [];
  return { hidden, withhold: [...sources.map((each) => each.source), ...contractFiles] };
}

export function locate(source: string | undefined, directory: string | undefined): string | undefined {
  if (source === undefined || GIT_URL.test(source)) return source;
  if (source === "~" || source.startsWith("~/")) return join(homedir(), source.slice(1));
  if (isAbsolute(source)) return resolve(source);
  if (directory !== undefined) return resolve(directory, source);
  throw new BelayError(
    "bad_input",
    `workspace.source "${source}" is relative, but this contract has no folder. Give an absolute path on the server, or a git URL.`,
  );
}
