import { oneLine } from "@/server/base/visible";
import { stageLinesOf, viewOf, type StageLine } from "@/server/workflow/view";
import { hasScriptedStage } from "@/server/workflow/state";
import type { Role } from "./child-events";
import { turnsUsed } from "./children";
import type { AuditDecision } from "./dial";
import { holdingCap } from "./fold-spend";
import { requestBehind } from "./follow-up";
import type { HoldMark } from "./holds";
import { lessonChecksIn } from "./lessons";
import { hasAgent, outsideNameOf } from "./outside";
import type { Stop } from "./records";
import type { MetCap } from "./spend";
import type { Cost, RunState } from "./state";
import type { Trial } from "./trial";

export type RunStatus = "queued" | "running" | "waiting" | "paused" | "finished";

/** The little that a list shows of a run. It is stored beside the journal, so that lists read no events. */
export interface RunSummary {
  name: string;
  objective: string;
  /** The start of its parameter `title`. */
  title?: string | undefined;
  author: string;
  /** What made a trigger start it, such as "tickets: issue #7 was labelled belay". */
  origin?: string | undefined;
  /** Null for attested work and rollbacks, and for an outside agent that picks its own. */
  model: string | null;
  /** The name of an outside agent. */
  agent?: string;
  /** For a rollback: the run whose effects it undoes. */
  rollbackOf?: string;
  /** For a fork: its parent. */
  forkOf?: string;
  /** The run whose reviewer asked for this one. It is also a fork of that run. */
  followUpOf?: string | undefined;
  /** Its contract asks for a delivery, which the commit of its finish queues. */
  delivers?: true | undefined;
  /** The delivery for which it verifies a rebased result. */
  verifiesFor?: string | undefined;
  /** A trigger started it to look for work, and it was verified with no change and no effect. */
  foundNothing?: true | undefined;
  /** For a child. */
  parent?: { runId: string; role: Role; label: string };
  trial?: Trial | undefined;
  workflow?: { name: string; stages: StageLine[] } | undefined;
  /** For the run of a stage, and for its children. */
  stage?: { workflowRunId: string; name: string } | undefined;
  /** For `best_of`: how many candidates it has. `model` and `agent` are the winner's, once there is one. */
  bestOf?: number;
  /** The candidates' runs, the winner first. */
  ranking?: string[];
  /** The number of the one that it pins. */
  harnessVersion?: number | undefined;
  /** The checks that the project's lessons added to its contract. */
  lessonChecks?: string[] | undefined;
  scripted: boolean;
  attempts: number;
  turns: number;
  cost: Cost;
  /** The cap of its project at which it waits. */
  cap?: MetCap;
  /** What has paused it, when it has no pause of its own. */
  hold?: HoldMark | undefined;
  /** The `kind` of its contract. */
  workKind?: string | undefined;
  /** The autonomy dial accepted it. */
  autoAccepted?: true | undefined;
  /** What a person made of that. */
  audit?: AuditDecision | undefined;
  activeMs: number;
  stopReason: Stop["reason"] | null;
  finishedAt: string | null;
}

const MAX_OBJECTIVE_CHARACTERS = 300;
const MAX_TITLE_CHARACTERS = 120;

export function summarise(run: RunState): RunSummary {
  const title = String(run.parameters?.title ?? "").slice(0, MAX_TITLE_CHARACTERS * 2);
  const objective = Array.from(run.contract.objective.slice(0, MAX_OBJECTIVE_CHARACTERS * 2));
  const view = viewOf(run);
  return {
    name: run.name,
    objective: objective.slice(0, MAX_OBJECTIVE_CHARACTERS).join(""),
    title: oneLine(title, MAX_TITLE_CHARACTERS) || undefined,
    author: run.author.name,
    origin: run.origin && oneLine(`${run.origin.trigger}: ${run.origin.cause}`, MAX_TITLE_CHARACTERS),
    model: run.model?.id ?? null,
    agent: outsideNameOf(run),
    rollbackOf: run.rollback?.of,
    forkOf: run.fork?.of,
    followUpOf: run.parent ? undefined : requestBehind(run.fork)?.runId,
    parent: run.parent && { runId: run.parent.runId, role: run.parent.role, label: run.parent.label },
    trial: run.trial,
    delivers: run.contract.deliver && !run.parent && hasAgent(run) ? true : undefined,
    verifiesFor: run.attested?.forDelivery,
    workflow: view && { name: run.name, stages: stageLinesOf(view) },
    stage: run.stage && { workflowRunId: run.stage.workflowId, name: run.stage.name },
    foundNothing: run.origin?.quiet && foundNothing(run),
    bestOf: run.contest?.entrants.length,
    ranking: run.contest?.choice?.ranking,
    harnessVersion: run.harnessVersion?.number,
    lessonChecks: lessonChecksIn(run),
    scripted: run.model?.scripted ?? hasScriptedStage(run.workflow),
    attempts: run.attempt,
    turns: turnsUsed(run),
    cost: run.cost,
    cap: holdingCap(run),
    hold: run.paused?.hold,
    workKind: run.contract.kind,
    audit: run.audit?.decision,
    autoAccepted: run.review?.dial && true,
    activeMs: run.activeMs,
    stopReason: run.outcomes.at(-1)?.stop?.reason ?? null,
    finishedAt: run.finished?.at ?? null,
  };
}

function foundNothing({ finished, outcomes, effects, fork }: RunState): true | undefined {
  const isIdle = finished?.changes.length === 0 && effects.length === 0 && !fork;
  return (isIdle && outcomes.at(-1)?.verdict === "verified") || undefined;
}
