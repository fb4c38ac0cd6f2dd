import { oneLine } from "@/server/base/visible";
import type { Contract } from "@/server/contract/contract";
import { holdsFreeText, type ParameterValues } from "@/server/contract/parameters";
import type { NewRun } from "@/server/journal/create";
import { createChild } from "@/server/journal/family";
import { crashPoint } from "@/server/machine/crash-points";
import { modelAfter } from "@/server/models/child-script";
import { pathMatcher } from "@/server/policy/paths";
import type { Parent } from "@/server/run/child-events";
import { childOf } from "@/server/run/children";
import type { Child } from "@/server/run/family-state";
import { termsFor } from "@/server/run/handover";
import { PARAMETERS_SOURCE } from "@/server/run/origin";
import { pathsOf } from "@/server/run/values";
import { isAction, stageNamed } from "@/server/workflow/definition";
import type { WorkflowRun } from "@/server/workflow/moves";
import { contractForRecheck } from "@/server/workflow/recheck";
import { currentRound, pinOf, roundOfRun } from "@/server/workflow/state";
import { earlierRunsOf, postOf, stageTermsFor, type Post } from "@/server/workflow/terms";
import { readChild, type Parenting } from "../children";
import { storeWith } from "./trees";

const NAME_CHARACTERS = 160;

type Facts = NewRun["facts"];

/** Creates the planned run of a stage. Doing it again after a crash changes nothing. */
export async function startStage(parenting: Parenting, run: WorkflowRun, runId: string): Promise<void> {
  const { journal, lease } = parenting;
  await lease.commit();
  crashPoint("stage.after_intent");
  const child = childOf(run, runId);
  if (!child) throw new Error(`${run.runId} has planned no run ${runId}.`);
  const post = postOf(run.workflow, runId);
  const { contractVersionId, directory, terms } = pinOf(run.workflow, post.stage.name);
  const written = post.recheck ? contractForRecheck(run.workflow, post.recheck) : terms.contract;
  const contract = { ...written, budget: child.budget };
  const parameters = contract.parameters && post.values;
  const parent = parentFor(run, child, post, contract, parameters);
  const facts: Facts = {
    ...terms,
    name: oneLine(`${run.name}: ${child.label}`, NAME_CHARACTERS),
    contract,
    author: run.author,
    parameters,
    origin: run.origin,
    trial: run.trial,
    harnessVersion: run.harnessVersion,
    stage: stageTermsFor(run, post),
    base: run.base,
    parent,
  };
  const fill = post.recheck || post.stage.checksOnly ? withoutAgent : withAgent;
  const own = await fill(parenting, run, post, { ...facts, parent });
  await createChild(journal, lease, runId, { ...facts, ...own }, { contractVersionId, directory: directory ?? null });
  crashPoint("stage.after_create");
  lease.record({ type: "child.started", childId: runId });
}

/** A stage has a context and limits of its own. What an earlier stage read can still have steered what this one gets. */
function parentFor(
  run: WorkflowRun,
  child: Child,
  { sentBack }: Post,
  contract: Contract,
  parameters: ParameterValues | undefined,
): Parent {
  const isToldFromOutside = sentBack.some(({ from }) => isAction(stageNamed(run.workflow.definition, from)));
  const given = holdsFreeText(contract.parameters, parameters) || isToldFromOutside ? [PARAMETERS_SOURCE] : [];
  return {
    ...termsFor(run, child),
    checkpoints: [],
    memories: [],
    effects: [],
    callCounts: {},
    reds: [],
    untrustedTools: [...new Set([...run.untrustedTools, ...given])],
  };
}

/** Its base is the tree that it gets, so its scope and its diff are about its own changes. */
async function withAgent(
  { journal }: Parenting,
  run: WorkflowRun,
  post: Post,
  { parent, model }: Facts & { parent: Parent },
): Promise<Partial<Facts>> {
  const { tree, packs } = post.input;
  const base = tree === run.base.tree ? run.base : { ...run.base, commit: null, tree, added: packs };
  const earlier = earlierRunsOf(run, post);
  const last = earlier.at(-1);
  if (!last) return { base };

  const before = await readChild(journal, last.runId);
  const { effects, callCounts, checkpoints, unapproved, deleted, reds, policy } = termsFor(before, last);
  // It goes on from its own work, unless what that was built on has changed.
  const work = before.base.tree === tree && { checkpoints, unapproved, deleted, reds, policy };
  const played = earlier.reduce((sum, { report }) => sum + (report?.turns ?? 0), 0);
  return {
    base,
    model: model && (await modelAfter(journal.blobs, model, played)),
    parent: { ...parent, effects, callCounts, ...work },
  };
}

/** Attested work: the whole change on the workflow's base, or else a delivered commit as it is. */
async function withoutAgent(
  parenting: Parenting,
  run: WorkflowRun,
  { stage, input, recheck }: Post,
  { contract, parent, judge }: Facts & { parent: Parent },
): Promise<Partial<Facts>> {
  const { workflow } = run;
  const noAgent = {
    model: null,
    fallback: undefined,
    summariser: undefined,
    entrants: undefined,
    tools: undefined,
    harnessVersion: undefined,
  };
  const common = { ...noAgent, judge: recheck ? undefined : judge };
  const base = stage.from === undefined ? undefined : currentRound(workflow, stage.from)?.action?.answer?.base;
  if (base) {
    const attested = { ref: base.ref ?? base.commit ?? "", commit: base.commit, checkpoints: [], unapproved: [] };
    return { ...common, base, attested, parent: { ...parent, messages: [] } };
  }

  const changes = await (await storeWith(parenting, [input])).changes(run.base.tree, input.tree);
  const makers = input.parts.map((runId) => pinOf(workflow, roundOfRun(workflow, runId)?.stage ?? "").terms.contract);
  // A stage that made a change under such a rule has asked already.
  const unapproved = recheck
    ? []
    : pathsOf(changes).filter((path) => holds(contract, path) && !makers.some((maker) => holds(maker, path)));
  const checkpoints = input.tree === run.base.tree ? [] : [{ tree: input.tree, packs: input.packs }];
  const deleted = changes.filter(({ change }) => change === "deleted").length;
  const lastPart = input.parts.at(-1);
  const policy = lastPart === undefined ? [] : (await readChild(parenting.journal, lastPart)).policy;
  // Its review may be the only one that the whole change gets.
  const sentences = [...new Set([...contract.approvalRequired.sentences, ...run.contract.approvalRequired.sentences])];
  return {
    ...common,
    contract: { ...contract, approvalRequired: { ...contract.approvalRequired, sentences } },
    attested: { ref: `the earlier stages of ${run.runId}`, commit: null, checkpoints, unapproved, deleted },
    parent: { ...parent, checkpoints, unapproved, deleted, policy, messages: [] },
  };
}

function holds({ approvalRequired: { paths, pathsOnce } }: Contract, path: string): boolean {
  return [paths, pathsOnce].some((patterns) => patterns.length > 0 && pathMatcher(patterns)(path));
}
