import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { PlanStep } from "@/server/run/plan";
import type { Red } from "@/server/run/test-first";
import { notUploaded, uploadedHidden, uploadedScript } from "./uploaded";
import { HARNESS_VERSION } from "@/server/agents/built-in";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { agentKindOf, outsideAgentName, summariserIdOf, type Candidate } from "@/server/contract/agent";
import type { Contract } from "@/server/contract/contract";
import { formatProblem, parseContract } from "@/server/contract/parse";
import { createRun } from "@/server/journal/create";
import type { Journal } from "@/server/journal/journal";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { requireAccess } from "@/server/models/access";
import { resolveModel } from "@/server/models/resolve";
import type { Entrant } from "@/server/run/contest-events";
import type { Fork } from "@/server/run/fork";
import type { Actor } from "@/server/run/records";
import type { Upload } from "@/server/run/upload";
import type { Base, HiddenFile, ModelFacts } from "@/server/run/values";
import { admit } from "@/server/secrets/admit";
import { readHiddenSource } from "@/server/workspace/hidden-source";
import { rootsFor, type Roots } from "@/server/workspace/roots";
import { captureBase } from "@/server/workspace/source";
import { copiesOfContract, hiddenSourcesOf, storeHidden } from "./hidden";
import { requireInputsIn } from "./local-paths";
import { pinTools } from "./pin-tools";

const MAX_NAME_CHARACTERS = 80;
const GIT_URL = /^([a-z][a-z0-9+.-]*:\/\/|[^/\s]+@[^/\s]+:)/i;

export interface StartRequest {
  organisationId: string;
  projectId: string;
  author: Actor;
  contractText: string;
  /** The folder that the contract's relative paths start from. */
  directory?: string | undefined;
  idempotencyKey?: string | undefined;
  /** The operator's BELAY_SECRET_* values, by name. */
  secrets?: Record<string, string> | undefined;
  /** Holds the files that the contract names. `directory` is then a folder of the machine that sent it. */
  upload?: Upload | undefined;
  parent?: Inheritance | undefined;
}

/** What a fork takes from its parent. */
export interface Inheritance {
  /** The model that the request names in place of the contract's. */
  readonly namedModel: string | undefined;
  /** Whether the parent's files came in an upload. */
  readonly uploaded?: boolean;
  modelId(contract: Contract): string | undefined;
  /** The stored replay file, when `id` names the parent's. */
  script(id: string): ModelFacts | undefined;
  files(contract: Contract, roots: Roots): Promise<StartingFiles>;
}

export interface StartingFiles {
  base: Base;
  hidden: HiddenFile[];
  fork?: Fork;
  steps?: PlanStep[] | undefined;
  reds?: Red[];
}

/** Pins everything that a run depends on, then queues it. Bad input is refused before any run exists. */
export async function startRun(settings: Settings, journal: Journal, request: StartRequest): Promise<string> {
  const { organisationId, projectId, author, contractText, directory, idempotencyKey, parent } = request;
  const earlier = await runStartedBy(journal, request);
  if (earlier) return earlier;

  const { sealedSecrets, refuseSecretsIn } = await admit({ settings, database: journal.database, projectId }, request);
  // Before it is parsed, since a problem quotes the text.
  refuseSecretsIn("The contract", contractText);
  const contract = validContract(contractText);
  const { bestOf } = contract;
  if (bestOf && parent?.namedModel !== undefined) {
    throw new BelayError(
      "bad_input",
      'With "best_of", each candidate names its own model. Change the contract instead.',
    );
  }
  const id = bestOf ? undefined : modelIdOf(contract, settings, parent);
  const agentSettings = requireAccess(contract.agent, id, settings, author);
  const tools = await pinTools(journal.database, projectId, contract, settings.allowHosts);
  const { blobs } = journal;
  const judgeId = judgeIdOf(contract, id);
  const fallbackId = contract.agent.fallback;
  const roots = await rootsFor(settings, author);
  const { upload } = request;
  const isUploaded = upload !== undefined || parent?.uploaded === true;
  const onServer = isUploaded ? undefined : directory;
  const stored = async (each: string): Promise<ModelFacts | undefined> =>
    parent?.script(each) ?? (upload && uploadedScript(upload, each, blobs));
  // Not BELAY_MODEL, which is the operator's own choice.
  const ofCandidates = (bestOf ?? []).flatMap(({ agent }) => [agent.model, agent.fallback, summariserIdOf(agent)]);
  const named = [parent?.namedModel ?? contract.agent.model, fallbackId, judgeId, ...ofCandidates];
  await requireInputsIn(roots, {
    directory: onServer,
    hidden: isUploaded ? [] : hiddenSourcesOf(contract, directory),
    models: isUploaded
      ? await Promise.all(named.map(async (each) => (each && (await stored(each)) ? undefined : each)))
      : named,
  });
  const pin = async (each: string, under: Settings = settings): Promise<ModelFacts> =>
    (await stored(each)) ?? resolveModel({ id: each, directory: onServer, settings: under, blobs });
  const model = id === undefined ? null : await pin(id, agentSettings);
  const fallback = fallbackId ? await pin(fallbackId) : undefined;
  const summariserId = summariserIdOf(contract.agent);
  const summariser = summariserId ? await pin(summariserId) : undefined;
  const judge = judgeId ? await pin(judgeId) : undefined;
  const entrants =
    bestOf && (await Promise.all(bestOf.map((each) => enter(each, contract, { settings, author }, pin))));
  const files = await (parent?.files(contract, roots) ?? readFiles(settings, journal, request, contract, roots));

  const facts = {
    name: nameOf(contract),
    contract,
    author,
    ...files,
    model,
    fallback,
    summariser,
    judge,
    entrants,
    tools,
    harness: outsideAgentName(contract.agent) ?? HARNESS_VERSION,
  };
  refuseSecretsIn("The contract, or a tool of the project,", [contract, tools]);
  if (files.fork?.requests) refuseSecretsIn("A comment", files.fork.requests);
  const run = { organisationId, projectId, contractText, directory, idempotencyKey, sealedSecrets, facts };
  return createRun(journal, run);
}

/** Checks and pins a candidate as if it were the contract's one agent. */
async function enter(
  { name, agent }: Candidate,
  contract: Contract,
  { settings, author }: { settings: Settings; author: Actor },
  pin: (id: string, using?: Settings) => Promise<ModelFacts>,
): Promise<Entrant> {
  try {
    const id = modelIdOf({ ...contract, agent }, settings, undefined);
    const agentSettings = requireAccess(agent, id, settings, author);
    const model = id === undefined ? null : await pin(id, agentSettings);
    const fallback = agent.fallback === undefined ? undefined : await pin(agent.fallback);
    const summariserId = summariserIdOf(agent);
    const summariser = summariserId === undefined ? undefined : await pin(summariserId);
    return { name, agent, model, fallback, summariser, harness: outsideAgentName(agent) ?? HARNESS_VERSION };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    throw new BelayError(error.kind, `The candidate "${name}" cannot start. ${error.message}`, { cause: error });
  }
}

/** Undefined for an outside agent that picks its own. */
function modelIdOf(contract: Contract, settings: Settings, parent: Inheritance | undefined): string | undefined {
  const kind = agentKindOf(contract.agent);
  const id = kind === "built_in" ? parent?.modelId(contract) : parent?.namedModel;
  const named = id ?? contract.agent.model;
  if (kind === "built_in") {
    if (named ?? settings.defaultModel) return named ?? settings.defaultModel;
    throw new BelayError(
      "bad_input",
      'The contract names no model. Add "agent: { model: anthropic/MODEL }", or set BELAY_MODEL.',
    );
  }
  if (named === undefined || (kind !== "remote" && !named.startsWith("replay/"))) return named;
  throw new BelayError("bad_input", `A run with "agent.${kind}" cannot use the model "${named}". Leave the model out.`);
}

export async function readFiles(
  settings: Settings,
  { blobs }: Journal,
  { contractText, directory, upload }: Pick<StartRequest, "contractText" | "directory" | "upload">,
  contract: Contract,
  roots: Roots,
): Promise<StartingFiles> {
  const sources = hiddenSourcesOf(contract, directory);
  const capture = (source: string | undefined, withhold: string[]): Promise<Base> =>
    captureBase({
      source,
      ref: contract.workspace.ref,
      scratch: ensureHomeFolder(settings, "scratch"),
      blobs,
      access: { way: settings, roots },
      exclude: [settings.home],
      withhold,
    });
  if (upload) {
    const hidden = await storeHidden(sources, (_source, each) => uploadedHidden(upload, each, blobs), blobs);
    const { source } = contract.workspace;
    if (!upload.base && source !== undefined && !GIT_URL.test(source)) throw notUploaded(source);
    return { base: { ...(upload.base ?? (await capture(source, []))), uploaded: true }, hidden };
  }

  await requireInputsIn(roots, { directory, hidden: sources, models: [] });
  const hidden = await storeHidden(sources, (path) => readHiddenSource(path, settings.home), blobs);
  const contractFiles = hidden.length > 0 ? await copiesOfContract(contractText, directory) : [];
  const withhold = [...sources.map((each) => each.source), ...contractFiles];
  const base = await capture(locate(contract.workspace.source, directory), withhold);
  return { base, hidden };
}

export function nameOf(contract: Contract): string {
  return oneLine(contract.name ?? contract.objective, MAX_NAME_CHARACTERS);
}

/** The model that rules on the sentences, or undefined when the contract asks for no judge. */
export function judgeIdOf({ judge }: Contract, agentModel: string | undefined): string | undefined {
  if (!judge || judge.model !== undefined) return judge?.model;
  if (agentModel && !agentModel.startsWith("replay/")) return agentModel;
  const problem = agentModel
    ? "A scripted agent cannot double as the judge"
    : "The contract names no model for its judge";
  throw new BelayError(
    "bad_input",
    `${problem}. Add "judge: { model: anthropic/MODEL }", or a replay file of its own.`,
  );
}

async function runStartedBy(journal: Journal, request: StartRequest): Promise<string | undefined> {
  const { organisationId, idempotencyKey, contractText } = request;
  if (idempotencyKey === undefined) return undefined;
  const run = await journal.database.prisma.run.findFirst({
    where: { organisationId, idempotencyKey },
    select: { id: true, projectId: true, contractVersion: { select: { digest: true } } },
  });
  if (run && (run.contractVersion.digest !== sha256(contractText) || run.projectId !== request.projectId)) {
    throw new BelayError(
      "conflict",
      `This idempotencyKey already started ${run.id} with another contract or project. Use a new key.`,
    );
  }
  return run?.id;
}

export function validContract(text: string, file: string = "contract"): Contract {
  const parsed = parseContract(text);
  if (parsed.ok) return parsed.contract;
  throw new BelayError("bad_input", parsed.problems.map((problem) => formatProblem(file, problem)).join("\n"));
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
