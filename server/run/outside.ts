import { agentKindOf, idleLimitMs, outsideAgentName, type AgentKind } from "@/server/contract/agent";
import type { PersonMessage } from "./control";
import type { RunState } from "./state";
import { remainingMs } from "./stops";

/** A worker that runs comes sooner than this after a run is due. */
const AWAY_MS = 60_000;

type Staffing = Pick<RunState, "contract" | "attested" | "rollback"> & Partial<Pick<RunState, "workflow">>;

/** Undefined for attested work, rollbacks and workflows, whatever their contract says. */
export function kindOf(run: Staffing): AgentKind | undefined {
  return run.attested || run.rollback || run.workflow ? undefined : agentKindOf(run.contract.agent);
}

export function hasAgent(run: Staffing): boolean {
  return kindOf(run) !== undefined;
}

export function hasOutsideAgent(run: RunState): boolean {
  return hasAgent(run) && kindOf(run) !== "built_in";
}

export function outsideNameOf(run: RunState): string | undefined {
  return hasAgent(run) ? outsideAgentName(run.contract.agent) : undefined;
}

export function hasAgentInSandbox(run: RunState): boolean {
  return kindOf(run) === "acp" || kindOf(run) === "command";
}

/** What people have said that an outside agent has not been given. */
export function untoldMessages(run: RunState): PersonMessage[] {
  return hasOutsideAgent(run) ? run.messages.slice(run.outside.told) : [];
}

/** When a remote agent that makes no further call has been silent for too long, or has used up the run's minutes. */
export function remoteDeadline(run: RunState): { silentAt: number; until: number } {
  const silentAt = Date.parse(run.outside.heardAt ?? run.head.at) + idleLimitMs(run.contract.agent);
  return { silentAt, until: Math.min(silentAt, Date.parse(run.head.at) + remainingMs(run)) };
}

/** Whether Belay slept through a remote agent's deadline. No call could have come, so that time is not the agent's. */
export function wasAway(run: RunState, at: string): boolean {
  return run.outside.isAwaited === true && Date.parse(at) > remoteDeadline(run).until + AWAY_MS;
}
