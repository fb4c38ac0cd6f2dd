import { boundText } from "@/server/base/bounded-text";
import { newId } from "@/server/base/ids";
import type { Recorder } from "@/server/journal/lease";
import { pathMatcher } from "@/server/policy/paths";
import type { CallResult } from "@/server/run/records";
import { approvalOf, type OpenCall, type RunState } from "@/server/run/state";
import type { SnapshotStore } from "@/server/workspace/store";
import { saveCheckpoint, scopeWarning } from "./checkpoint";
import { screenCall, type Cleared, type Screened } from "./screen";
import type { Workplace } from "./tool";

const MAX_RESULT_BYTES = 32_000;

export interface Gateway extends Workplace {
  recorder: Recorder;
  store: SnapshotStore;
}

type Outcome = Omit<CallResult, "callId" | "tool">;

/** The one door for tools. Afterwards the call has either a result or a pending approval. */
export async function passCall(gateway: Gateway, call: OpenCall): Promise<void> {
  const outcome = await outcomeOf(gateway, call);
  if (!outcome) return;
  const output = boundText(outcome.output, MAX_RESULT_BYTES);
  gateway.recorder.record({ type: "call.finished", callId: call.id, tool: call.name, ...outcome, output });
}

async function outcomeOf(gateway: Gateway, call: OpenCall): Promise<Outcome | undefined> {
  let screened = await screen(gateway, call);
  if (call.name === "finish" || writesGatedPath(gateway.recorder.run, screened)) {
    // What a background job wrote must show as its own change, and not pass under this call's approval or claim.
    await gateway.closeSession();
    const settled = await saveCheckpoint(gateway.recorder, gateway.workspace);
    if (!settled.ok) return { status: "refused", output: settled.error };
    screened = await screen(gateway, call);
  }
  if (screened.outcome === "ask") {
    await askForApprovals(gateway, screened);
    return undefined;
  }
  if (screened.outcome !== "allow") return { status: screened.outcome, output: screened.message };
  if (call.started && !mayRepeat(gateway.recorder.run, call, screened)) {
    const output = "Belay was interrupted while this ran, so its outcome is unknown. Its changes to files were undone.";
    return { status: "interrupted", output };
  }
  return execute(gateway, call, screened);
}

function writesGatedPath({ contract }: RunState, screened: Screened): boolean {
  const path = screened.outcome === "ask" || screened.outcome === "allow" ? screened.writes : undefined;
  return path !== undefined && pathMatcher(contract.approvalRequired.paths)(path);
}

function screen({ recorder, store, workspace }: Gateway, call: OpenCall): Promise<Screened> {
  return screenCall(recorder.run, call, store, workspace.folder);
}

/** Also asks for the reply's later calls, so that a person can answer them all in one sitting. */
async function askForApprovals(gateway: Gateway, first: Screened): Promise<void> {
  const later = gateway.recorder.run.openCalls
    .slice(1)
    .filter(({ approvalId, name }) => !approvalId && name !== "finish");
  const screened = [first];
  for (const call of later) screened.push(await screen(gateway, call));
  for (const each of screened) {
    if (each.outcome !== "ask") continue;
    gateway.recorder.record({ type: "approval.requested", request: { id: newId("apr"), ...each.request } });
  }
}

/** After a crash the files go back to the last checkpoint, so only a command that could reach further is not repeated. */
function mayRepeat(run: RunState, call: OpenCall, { tool }: Cleared): boolean {
  return tool.target !== "shell" || (!approvalOf(run, call) && run.contract.workspace.network.length === 0);
}

async function execute(gateway: Gateway, call: OpenCall, cleared: Cleared): Promise<Outcome> {
  const { recorder } = gateway;
  const { tool, args } = cleared;
  recorder.record({ type: "call.started", callId: call.id, tool: tool.name });
  await recorder.commit();

  const began = performance.now();
  const result = await tool.run(args, gateway);
  gateway.signal.throwIfAborted();
  const durationMs = Math.round(performance.now() - began);

  const remarks = [editRemark(recorder.run, call), await keepChanges(gateway, cleared)];
  for (const event of result.events ?? []) recorder.record(event);
  const output = [
    result.ok ? result.output : result.error,
    ...remarks.filter(Boolean).map((remark) => `[Belay] ${remark}`),
  ];
  return { status: result.ok ? "ok" : "error", output: output.join("\n"), durationMs };
}

function editRemark(run: RunState, call: OpenCall): string | undefined {
  const answer = approvalOf(run, call)?.answer;
  return answer?.args && `${answer.by.name} approved this with other arguments: ${JSON.stringify(answer.args)}`;
}

/** Checkpoints what the call changed, and returns what the agent should know about it. */
async function keepChanges({ recorder, workspace }: Gateway, { tool, writes }: Cleared): Promise<string | undefined> {
  if (tool.target !== "shell" && writes === undefined) return undefined;
  const saved = await saveCheckpoint(recorder, workspace, writes);
  if (!saved.ok) return saved.error;
  if (writes !== undefined && saved.changes.length === 0 && (await workspace.isIgnored(writes))) {
    return "This path is ignored, so it will not be part of the result.";
  }
  return scopeWarning(recorder, saved.changes);
}
