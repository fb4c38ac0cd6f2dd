import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Contract } from "@/server/contract/contract";
import { declaredAmong, type ParameterValues } from "@/server/contract/parameters";
import { formatProblem, parseContract } from "@/server/contract/parse";
import { adoptedChecks } from "@/server/journal/adopted-checks";
import { drawCanary } from "@/server/journal/canary-draw";
import { createRun } from "@/server/journal/create";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { withAdoptedChecks } from "@/server/run/lessons";
import type { Origin } from "@/server/run/origin";
import type { Actor } from "@/server/run/records";
import type { Trial } from "@/server/run/trial";
import type { Upload } from "@/server/run/upload";
import { admit } from "@/server/secrets/admit";
import { isWorkflow } from "@/server/workflow/parse";
import { rootsFor, type Roots } from "@/server/workspace/roots";
import { hiddenSourcesOf } from "./hidden";
import { requireInputsIn } from "./local-paths";
import { admitParameters, requireSameParameters } from "./parameters";
import type { InheritedModels } from "./pin-models";
import { pinTerms, type Terms } from "./pin-terms";
import { readFiles, type StartingFiles } from "./starting-files";
import { pinWorkflow, validWorkflow, type Pinning } from "./workflow/pin";
import type { WorkflowPlace } from "./workflow/shelves";

const MAX_NAME_CHARACTERS = 80;

export interface StartRequest {
  organisationId: string;
  projectId: string;
  author: Actor;
  /** A contract, or a workflow. */
  contractText: string;
  /** For a workflow: the texts of the files that its stages name. Any other is read from `directory`. */
  stageFiles?: Record<string, string> | undefined;
  savedContracts?: WorkflowPlace["savedContracts"];
  /** The folder that the contract's relative paths start from. */
  directory?: string | undefined;
  idempotencyKey?: string | undefined;
  /** The operator's BELAY_SECRET_* values, by name. */
  secrets?: Record<string, string> | undefined;
  /** Holds the files that the contract names. `directory` is then a folder of the machine that sent it. */
  upload?: Upload | undefined;
  parent?: Inheritance | undefined;
  /** As they were given. The contract's declaration checks them. */
  parameters?: Record<string, unknown> | undefined;
  origin?: Origin | undefined;
  trial?: Trial | undefined;
  /** The harness version to pin: a number, or what a person typed. By default it is the current one, or a canary's. */
  harness?: string | number | undefined;
}

/** What a fork takes from its parent, and a trial from its case. */
export interface Inheritance extends InheritedModels {
  readonly parameters: ParameterValues | undefined;
  files(contract: Contract, roots: Roots): Promise<StartingFiles>;
}

/** Pins everything that a run depends on, then queues it. Bad input is refused before any run exists. */
export async function startRun(settings: Settings, journal: Journal, request: StartRequest): Promise<string> {
  const { organisationId, projectId, author, contractText, directory, idempotencyKey, parent } = request;
  const earlier = await runStartedBy(journal, request);
  if (earlier) return earlier;

  const { sealedSecrets, refuseSecretsIn } = await admit({ settings, database: journal.database, projectId }, request);
  // Before it is parsed, since a problem quotes the text.
  refuseSecretsIn("The contract", contractText);
  const roots = await rootsFor(settings, author);
  const pinning = { settings, journal, roots, refuseSecretsIn };
  const workflow = !parent && isWorkflow(contractText) ? await validWorkflow(pinning, request) : undefined;
  const contract = workflow?.contract ?? (await contractFor(journal, request));
  const given = { ...declaredAmong(contract.parameters, parent?.parameters), ...request.parameters };
  const parameters = admitParameters(contract.parameters, given, refuseSecretsIn);
  const newRunId = newId("run");
  // A trial and a fork always name their version.
  const canary =
    request.harness === undefined
      ? await drawCanary({ database: journal.database, projectId }, idempotencyKey ?? newRunId)
      : undefined;
  const drawn = canary ? { ...request, harness: canary.version } : request;
  const pinned = await (workflow ? pinWorkflow(pinning, drawn, workflow) : pinContract(pinning, drawn, contract));

  const { origin, trial } = request;
  const facts = { name: nameOf(contract), contract, author, parameters, origin, trial, canary, ...pinned };
  const run = { organisationId, projectId, contractText, directory, idempotencyKey, sealedSecrets, facts };
  const runId = await createRun(journal, { ...run, runId: newRunId });
  // Another start with the same key may have come first.
  if (parameters) await runStartedBy(journal, request);
  return runId;
}

/** A trial gets no adopted check, so that a case means the same from one eval to the next. */
async function contractFor({ database }: Journal, { contractText, projectId, trial }: StartRequest): Promise<Contract> {
  const written = validContract(contractText);
  return trial ? written : withAdoptedChecks(written, [nameOf(written)], await adoptedChecks(database, projectId));
}

async function pinContract(
  { settings, journal, roots, refuseSecretsIn }: Pinning,
  request: StartRequest,
  contract: Contract,
): Promise<StartingFiles & Terms> {
  const { directory, parent } = request;
  if (!request.upload && !parent?.uploaded) {
    await requireInputsIn(roots, { directory, hidden: hiddenSourcesOf(contract, directory), models: [] });
  }
  const terms = await pinTerms(settings, journal, request, contract, roots);
  const files = await (parent?.files(contract, roots) ?? readFiles(settings, journal, request, contract, roots));
  refuseSecretsIn("The contract, or a tool of the project,", [contract, terms.tools]);
  refuseSecretsIn("The harness", terms.harnessVersion);
  if (files.fork?.requests) refuseSecretsIn("A comment", files.fork.requests);
  return { ...files, ...terms };
}

export function nameOf(contract: Contract): string {
  return oneLine(contract.name ?? contract.objective, MAX_NAME_CHARACTERS);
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
  if (run) await requireSameParameters(journal, run.id, request.parameters, request.parent?.parameters);
  return run?.id;
}

export function validContract(text: string, file: string = "contract"): Contract {
  const parsed = parseContract(text);
  if (parsed.ok) return parsed.contract;
  throw new BelayError("bad_input", parsed.problems.map((problem) => formatProblem(file, problem)).join("\n"));
}
