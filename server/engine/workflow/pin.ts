import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { formatProblem } from "@/server/contract/parse";
import { adoptedChecks } from "@/server/journal/adopted-checks";
import { unlisted, versionOf } from "@/server/journal/create";
import { pinHarness } from "@/server/journal/harness";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { harnessLabel } from "@/server/run/harness";
import { withAdoptedChecks } from "@/server/run/lessons";
import type { Actor } from "@/server/run/records";
import type { Upload } from "@/server/run/upload";
import type { Admission } from "@/server/secrets/admit";
import { stageNamed } from "@/server/workflow/definition";
import type { Pin, PinnedWorkflow } from "@/server/workflow/events";
import type { Roots } from "@/server/workspace/roots";
import { copiesOfContract } from "../hidden";
import { judgeIdOf, pinModel } from "../pin-models";
import { pinTerms, type Terms } from "../pin-terms";
import { readFiles, readHidden, type StartingFiles } from "../starting-files";
import { readWorkflow, type ReadWorkflow, type StageContract } from "./read";
import { shelvesOf, type WorkflowPlace } from "./shelves";
import { uploadOfStage } from "./uploads";

/** In the place of a harness's version, for a run that has no agent of its own. */
const NO_HARNESS = "workflow";

export interface WorkflowRequest extends WorkflowPlace {
  organisationId: string;
  author: Actor;
  harness?: string | number | undefined;
  contractText: string;
  upload?: Upload | undefined;
}

export interface Pinning {
  settings: Settings;
  journal: Journal;
  roots: Roots;
  refuseSecretsIn: Admission["refuseSecretsIn"];
}

interface PinnedStage {
  stage: StageContract;
  terms: Pick<Pin["terms"], "contract" | "hidden" | "model" | "judge" | "harness">;
  withhold: string[];
}

export type ValidWorkflow = Extract<ReadWorkflow, { ok: true }>;

export async function validWorkflow(pinning: Pinning, request: WorkflowRequest): Promise<ValidWorkflow> {
  const { journal, roots, refuseSecretsIn } = pinning;
  const shelves = shelvesOf(journal, request, roots);
  const file: typeof shelves.file = async (name, path) => {
    const text = await shelves.file(name, path);
    // Before it is parsed, since a problem quotes the text.
    refuseSecretsIn("The contract", text);
    return text;
  };
  const read = await readWorkflow(request.contractText, { ...shelves, file });
  if (read.ok) return read;
  throw new BelayError("bad_input", read.problems.map((problem) => formatProblem("workflow", problem)).join("\n"));
}

/** Stores all that any stage depends on, so that any worker can go on and no later edit reaches the run. */
export async function pinWorkflow(
  pinning: Pinning,
  request: WorkflowRequest,
  read: ValidWorkflow,
): Promise<StartingFiles & { workflow: PinnedWorkflow; model: null } & Pick<Terms, "harness" | "harnessVersion">> {
  const { settings, journal, roots } = pinning;
  // Once, so that a save in between cannot give the stages different versions.
  const harnessVersion = await pinHarness(
    { database: journal.database, projectId: request.projectId },
    request.harness,
  );
  const forStages = { ...request, harness: harnessVersion?.number ?? 0 };
  pinning.refuseSecretsIn("The harness", harnessVersion);
  const pinned: PinnedStage[] = [];
  for (const stage of read.stages) {
    try {
      pinned.push(await pinStage(pinning, forStages, read, stage));
    } catch (error) {
      if (!(error instanceof BelayError)) throw error;
      throw new BelayError(error.kind, `The stage "${stage.stage}" cannot start. ${error.message}`, { cause: error });
    }
  }
  // The workflow's own file has the commands of the hidden checks that are written in it.
  const isTelling =
    !request.upload && pinned.some(({ stage, terms }) => stage.source.from === "inline" && terms.hidden.length > 0);
  const own = isTelling ? await copiesOfContract(request.contractText, request.directory) : [];
  const withhold = [...own, ...pinned.flatMap((each) => each.withhold)];
  const files = await readFiles(settings, journal, { ...request, withhold }, read.contract, roots);

  const pins: Record<string, Pin> = {};
  await journal.database.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${request.projectId} FOR NO KEY UPDATE`;
    for (const { stage, terms } of pinned) {
      const { source, text, directory } = stage;
      const name = source.from === "saved" ? source.name : unlisted(`${read.workflow.name}/${stage.stage}`);
      const { id, version, digest } = await versionOf(tx, request.projectId, name, text);
      const whole = { ...terms, contractVersion: version, contractDigest: digest };
      pins[stage.stage] = { contractVersionId: id, directory, terms: whole };
    }
  });
  const harness = harnessLabel(harnessVersion, NO_HARNESS);
  return { ...files, workflow: { definition: read.workflow, pins }, model: null, harness, harnessVersion };
}

async function pinStage(
  { settings, journal, roots, refuseSecretsIn }: Pinning,
  request: WorkflowRequest,
  read: ValidWorkflow,
  stage: StageContract,
): Promise<PinnedStage> {
  const { stage: name, source, text, directory, contract: written } = stage;
  const node = stageNamed(read.workflow, name);
  const { checksOnly = false, artifacts = [] } = node.kind === "contract" ? node : {};
  const adopted = checksOnly ? [] : await adoptedChecks(journal.database, request.projectId);
  const names = [read.contract.name, written.name].flatMap((each) => each ?? []);
  const contract = withAdoptedChecks(withTermsOf(read.contract, written, artifacts), names, adopted);
  const upload = source.from === "saved" ? undefined : uploadOfStage(request.upload, name);
  const own = { ...request, contractText: text, directory, upload, stageName: name };
  const { hidden, withhold } = await readHidden(settings, journal, own, contract, roots);
  if (!checksOnly) {
    // The workflow holds the version for all its stages.
    const { harnessVersion: _shared, ...terms } = await pinTerms(settings, journal, own, contract, roots);
    refuseSecretsIn("Its contract, or a tool of the project,", [contract, terms.tools]);
    return { stage, terms: { contract, hidden, ...terms }, withhold };
  }
  refuseSecretsIn("Its contract", contract);
  const judgeId = judgeIdOf(contract, contract.agent.model ?? settings.defaultModel);
  const judge = judgeId ? await pinModel(judgeId, { ...own, settings, blobs: journal.blobs, roots }) : undefined;
  return { stage, terms: { contract, hidden, model: null, judge, harness: NO_HARNESS }, withhold };
}

/** An artifact has to be written, so the scope takes it in. */
function withTermsOf(workflow: Contract, contract: Contract, artifacts: string[]): Contract {
  const { paths } = contract.scope;
  const isListed = paths.some((path) => !path.startsWith("!"));
  const written = artifacts.filter((path) => !path.startsWith("!"));
  const kind = contract.kind ?? workflow.kind;
  return {
    ...contract,
    ...(kind !== undefined && { kind }),
    scope: { ...contract.scope, paths: isListed ? [...new Set([...paths, ...written])] : paths },
  };
}
