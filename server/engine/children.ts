import { oneLine } from "@/server/base/visible";
import { contractFor } from "@/server/contract/candidates";
import { cancelRun } from "@/server/journal/cancel";
import type { NewRun } from "@/server/journal/create";
import { createChild, handOverEffects, passDown } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import { readRun } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import { modelForChild } from "@/server/models/child-script";
import { childOf, openChildren } from "@/server/run/children";
import { entrantOf } from "@/server/run/contest";
import type { Entrant } from "@/server/run/contest-events";
import type { Child } from "@/server/run/family-state";
import { notesFrom, ownEffects, reportOf, termsFor } from "@/server/run/handover";
import type { RunState } from "@/server/run/state";
import { adoptFiles } from "./adopt-files";
import type { Workbench } from "./workbench";

const NAME_CHARACTERS = 160;

export interface Parenting {
  journal: Journal;
  lease: Recorder;
  bench: Workbench;
}

/** What differs between a child and its parent, by its role. */
type Traits = Partial<NewRun["facts"]> & Pick<NewRun["facts"], "model">;

/** Creates a planned child. Doing it again after a crash changes nothing. */
export async function startChild({ journal, lease }: Parenting, childId: string): Promise<void> {
  await lease.commit();
  crashPoint("child.after_intent");
  const { run } = lease;
  const child = plannedChild(run, childId);
  const entrant = entrantOf(run, childId);
  const { traits, sharesScript } = entrant
    ? { traits: candidateTraits(run, entrant), sharesScript: undefined }
    : await subagentTraits(journal, run, child);
  const facts = {
    name: oneLine(`${run.name}: ${child.label}`, NAME_CHARACTERS),
    contract: { ...run.contract, budget: child.budget },
    author: run.author,
    parameters: run.parameters,
    origin: run.origin,
    base: run.base,
    hidden: run.hidden,
    fork: run.fork,
    tools: run.pinnedTools,
    harness: run.harness,
    harnessVersion: run.harnessVersion,
    parent: termsFor(run, child),
    stage: run.stage,
    trial: run.trial,
    ...traits,
  };
  await createChild(journal, lease, childId, facts);
  crashPoint("child.after_create");
  lease.record({ type: "child.started", childId, sharesScript });
}

function candidateTraits({ contract, judge }: RunState, entrant: Entrant): Traits {
  const { model, fallback, summariser, harness } = entrant;
  return { contract: contractFor(contract, entrant), model, fallback, summariser, judge, harness };
}

async function subagentTraits(
  { blobs }: Journal,
  run: RunState,
  child: Child,
): Promise<{ traits: Traits; sharesScript: true | undefined }> {
  const hasFallenBack = run.recovery.fallbackFrom !== undefined;
  const [model, fallback] = await Promise.all(
    (hasFallenBack ? [run.fallback] : [run.model, run.fallback]).map(
      (facts) => facts && modelForChild(blobs, run, facts, child),
    ),
  );
  // An MCP server that offers it nothing need not be started.
  const sources = new Set(run.tools.filter(({ name }) => child.tools?.includes(name)).map(({ source }) => source));
  const traits = {
    model: model?.facts ?? null,
    fallback: fallback?.facts,
    summariser: run.summariser,
    hidden: [],
    fork: run.fork && { ...run.fork, evidence: undefined, requests: undefined },
    tools: run.pinnedTools.filter(({ declaration }) => sources.has(declaration.name)),
  };
  return { traits, sharesScript: model?.sharesScript };
}

/** Takes in what a finished child did. A subagent that may write also leaves its files. */
export async function collectChild(parenting: Parenting, childId: string): Promise<void> {
  const { journal, lease } = parenting;
  const { role, readOnly } = plannedChild(lease.run, childId);
  const child = await readChild(journal, childId);
  const sent = ownEffects(child).filter(({ sends }) => sends > 0);
  const effects = await handOverEffects(journal, child, lease.run.runId, sent);
  const keepsFiles = role === "subagent" && !readOnly;
  const own = readOnly ? 0 : (child.finished?.changes.length ?? 0);
  const changed = keepsFiles ? await adoptFiles(parenting, child) : own;
  crashPoint("child.before_report");
  const memories = notesFrom(child, lease.run);
  lease.record({ type: "child.reported", childId, report: reportOf(child, { effects, changed, memories }) });
}

/** Whoever cancels a run also cancels its children. This makes up for one who died in between. */
export async function cancelChildren(journal: Journal, run: RunState): Promise<void> {
  const { cancel } = run.family;
  if (!cancel || openChildren(run).length === 0) return;
  await passDown(journal, run.runId, (id) => cancelRun(journal, id, cancel.by, cancel.reason));
}

export async function readChild(journal: Journal, id: string): Promise<RunState> {
  return readRun(journal, await journal.database.prisma.run.findUniqueOrThrow({ where: { id } }));
}

function plannedChild(run: RunState, childId: string): Child {
  const child = childOf(run, childId);
  if (!child) throw new Error(`${run.runId} has planned no child ${childId}.`);
  return child;
}
