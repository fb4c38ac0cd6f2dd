import { HARNESS_VERSION } from "@/server/agents/built-in";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import { agentKindOf, outsideAgentName, summariserIdOf, type Candidate } from "@/server/contract/agent";
import type { Contract } from "@/server/contract/contract";
import type { Settings } from "@/server/machine/settings";
import { requireAccess } from "@/server/models/access";
import { resolveModel } from "@/server/models/resolve";
import type { Entrant } from "@/server/run/contest-events";
import { harnessLabel, type PinnedHarness } from "@/server/run/harness";
import type { Actor } from "@/server/run/records";
import type { Upload } from "@/server/run/upload";
import type { ModelFacts } from "@/server/run/values";
import type { Roots } from "@/server/workspace/roots";
import { requireInputsIn } from "./local-paths";
import { uploadedScript } from "./uploaded";

/** What a fork takes of its parent's models. */
export interface InheritedModels {
  /** The model that the request names in place of the contract's. */
  readonly namedModel: string | undefined;
  /** Whether the parent's files came in an upload. */
  readonly uploaded?: boolean;
  modelId(contract: Contract): string | undefined;
  /** The stored replay file, when `id` names the parent's. */
  script(id: string): ModelFacts | undefined;
}

export interface Pinning {
  settings: Settings;
  blobs: BlobStore;
  roots: Roots;
  author: Actor;
  directory?: string | undefined;
  /** The stage of a workflow that the contract is. */
  stageName?: string | undefined;
  upload?: Upload | undefined;
  parent?: InheritedModels | undefined;
  harnessVersion?: PinnedHarness | undefined;
}

type AgentModels = Omit<Entrant, "name" | "agent">;

/** Checks that every model of the contract can be used, and stores the scripted ones. */
export async function pinModels(
  contract: Contract,
  pinning: Pinning,
): Promise<AgentModels & { judge: ModelFacts | undefined; entrants: Entrant[] | undefined }> {
  const { settings, parent } = pinning;
  const { bestOf } = contract;
  if (bestOf && parent?.namedModel !== undefined) {
    throw new BelayError(
      "bad_input",
      'With "best_of", each candidate names its own model. Change the contract instead.',
    );
  }
  const id = bestOf ? undefined : modelIdOf(contract, settings, parent);
  const judgeId = judgeIdOf(contract, id);
  return {
    ...(await pinAgent(contract, id, pinning)),
    judge: judgeId ? await pinModel(judgeId, pinning) : undefined,
    entrants: bestOf && (await Promise.all(bestOf.map((candidate) => enter(candidate, contract, pinning)))),
  };
}

/** A replay file comes from the parent, the upload, or a folder that the caller may name. */
export async function pinModel(id: string, pinning: Pinning): Promise<ModelFacts> {
  const { settings, blobs, roots, upload, parent, stageName: stage } = pinning;
  const stored = parent?.script(id) ?? (upload && (await uploadedScript(upload, id, blobs, stage)));
  if (stored) return stored;
  const directory = upload || parent?.uploaded ? undefined : pinning.directory;
  // BELAY_MODEL is the operator's own choice.
  await requireInputsIn(roots, { directory, hidden: [], models: id === settings.defaultModel ? [] : [id] });
  return resolveModel({ id, directory, stage, settings, blobs });
}

async function pinAgent({ agent }: Contract, id: string | undefined, pinning: Pinning): Promise<AgentModels> {
  const settings = requireAccess(agent, id, pinning.settings, pinning.author);
  const summariserId = summariserIdOf(agent);
  return {
    model: id === undefined ? null : await pinModel(id, { ...pinning, settings }),
    fallback: agent.fallback ? await pinModel(agent.fallback, pinning) : undefined,
    summariser: summariserId ? await pinModel(summariserId, pinning) : undefined,
    harness: harnessLabel(pinning.harnessVersion, outsideAgentName(agent) ?? HARNESS_VERSION),
  };
}

/** Checks and pins a candidate as if it were the contract's one agent. */
async function enter({ name, agent }: Candidate, contract: Contract, pinning: Pinning): Promise<Entrant> {
  const own = { ...contract, agent };
  try {
    return { name, agent, ...(await pinAgent(own, modelIdOf(own, pinning.settings, undefined), pinning)) };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    throw new BelayError(error.kind, `The candidate "${name}" cannot start. ${error.message}`, { cause: error });
  }
}

/** Undefined for an outside agent that picks its own. */
function modelIdOf(contract: Contract, settings: Settings, parent: InheritedModels | undefined): string | undefined {
  const kind = agentKindOf(contract.agent);
  const named = parent?.modelId(contract) ?? contract.agent.model;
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
