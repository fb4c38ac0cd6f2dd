import { BelayError } from "@/server/base/errors";
import { agentKindOf, presetOf } from "@/server/contract/agent";
import { agentsOf } from "@/server/contract/candidates";
import type { Contract } from "@/server/contract/contract";
import { removeAt, setAt, type Data } from "@/server/contract/edit";
import { validContract, type Inheritance } from "@/server/engine/start";
import { BUILT_IN } from "@/server/run/evals";
import { PROOF, type EvalTerms, type PinnedCase, type Variant } from "./terms";

/** What `startRun` takes of a case. */
export interface TrialRequest {
  contractText: string;
  harness: number;
  parent: Inheritance;
}

/** The case's contract as one variant carries it out. The changes are made in its text, which the receipt then names. */
export function trialRequest(pinned: PinnedCase, terms: EvalTerms, place: number, usd?: number): TrialRequest {
  const variant = terms.variants[place]!;
  const own = validContract(pinned.contractText);
  const isProof = terms.purpose === "proof";
  let text = isProof ? forProof(pinned, place) : forVariant(pinned.contractText, own, variant);
  const judge = terms.judge ?? (isProof ? undefined : commonJudge(pinned, own, terms));
  if (judge && (own.judge || own.acceptance.sentences.length > 0)) text = setAt(text, ["judge"], { model: judge });
  else if (isProof) text = removeAt(text, ["judge"]);
  if (usd !== undefined && usd !== own.budget.usd) text = setAt(text, ["budget", "usd"], usd.toFixed(6));

  const keepsAgent = !isProof && variant.model === undefined && variant.agent === undefined;
  const parent: Inheritance = {
    // Nothing is read from a folder of this machine.
    uploaded: true,
    namedModel: undefined,
    parameters: pinned.parameters,
    modelId: ({ agent }) =>
      (keepsAgent ? pinned.model : undefined) ??
      agent.model ??
      (agentKindOf(agent) === "built_in" ? terms.defaultModel : undefined),
    script: (id) => [...terms.scripts, ...pinned.scripts].find((facts) => facts.id === id),
    files: async () => ({ base: pinned.base, hidden: pinned.hidden }),
  };
  return { contractText: text, harness: variant.harness, parent };
}

export function refuseRemoteAgent(contract: Contract): void {
  if (!agentsOf(contract).some(({ remote }) => remote)) return;
  throw new BelayError("bad_input", "Nobody would connect a remote agent to a trial. Name another agent for the eval.");
}

function forProof({ contractText, reference }: PinnedCase, place: number): string {
  const command = place === PROOF.untouched ? "true" : `set -e\n${reference}`;
  return setAt(withAgent(contractText, { command }), ["budget", "attempts"], "1");
}

function forVariant(text: string, own: Contract, { agent, model }: Pick<Variant, "agent" | "model">): string {
  if (agent === undefined) {
    if (model === undefined) return text;
    if (own.bestOf) return withAgent(text, { model });
    // Its fallback's work would be counted as the model's.
    return setAt(removeAt(text, ["agent", "fallback"]), ["agent", "model"], model);
  }
  if (agent === BUILT_IN) {
    if (agentKindOf(own.agent) === "built_in" && !own.bestOf) return forVariant(text, own, { model });
    return withAgent(text, model === undefined ? {} : { model });
  }
  const kind = presetOf({ acp: agent }) ? "acp" : "command";
  return withAgent(text, { [kind]: agent, ...(model !== undefined && { model }) });
}

function withAgent(text: string, agent: Record<string, Data>): string {
  const without = removeAt(removeAt(text, ["best_of"]), ["agent"]);
  return Object.keys(agent).length === 0 ? without : setAt(without, ["agent"], agent);
}

/** A judge with no model is the agent's own. In a comparison each side would then mark its own work. */
function commonJudge(pinned: PinnedCase, { judge, agent }: Contract, terms: EvalTerms): string | undefined {
  const { variants, defaultModel } = terms;
  if (!judge || judge.model !== undefined || variants.length === 1) return undefined;
  const models = [variants[0]?.model, pinned.model, agent.model, defaultModel, ...variants.map(({ model }) => model)];
  return models.find((model) => model !== undefined && !model.startsWith("replay/"));
}
