import { boundText } from "@/server/base/bounded-text";
import { showValue, type ParameterValues } from "@/server/contract/parameters";
import { Refusal } from "@/server/contract/scalar";
import { counted } from "@/server/receipt/figures";
import type { Stop } from "@/server/run/records";
import type { Approval } from "@/server/run/state";
import { conditionIn, valueIn } from "./begin";
import { spentBudget } from "./budget";
import { stageNamed, type ContractStage } from "./definition";
import type { Files, StageEnd } from "./events";
import { join, labelOf } from "./join";
import { record, type Move, type WorkflowRun } from "./moves";
import { gateCallId, resultsOf, type Round } from "./state";
import { variablesFor } from "./variables";

export const MAX_REASON_BYTES = 16_000;

export function approvalOfGate({ approvals }: WorkflowRun, round: Round): Approval | undefined {
  return approvals.find(({ request }) => request.kind === "gate" && request.callId === gateCallId(round));
}

/** Ends a round whose work is over. Undefined while it is not. */
export function endRound(run: WorkflowRun, round: Round): Move | undefined {
  const stage = stageNamed(run.workflow.definition, round.stage);
  if (stage.kind === "contract") return endOfRuns(run, stage, round);
  if (stage.kind === "gate") {
    const { answer, expired } = approvalOfGate(run, round) ?? {};
    if (expired) return stopRound(round, { reason: "stage_failed", detail: "Nobody answered in time." });
    if (!answer) return undefined;
    const { decision, by, reason } = answer;
    const outputs = { by: by.name };
    if (decision === "approve") return settle(run, round, { ...done(round), reason, outputs });
    return failRound(run, round, `Denied by ${by.name}${reason ? `: ${reason}` : "."}`, outputs);
  }
  const answer = round.action?.answer;
  if (!answer) return undefined;
  const { ok, detail, outputs } = answer;
  if (ok) return settle(run, round, { ...done(round), reason: detail, outputs });
  return failRound(run, round, detail ?? "It was not carried out.", outputs);
}

export function failRound(run: WorkflowRun, round: Round, reason: string, outputs: ParameterValues = {}): Move {
  return settle(run, round, { ...failed(round), reason, outputs });
}

/** Nothing was decided, so no loop goes back from it. */
export function stopRound(round: Round, { reason, detail }: Stop): Move {
  return ended(round, { ...failed(round), verdict: "stopped", stop: reason, reason: detail });
}

function endOfRuns(run: WorkflowRun, stage: ContractStage, round: Round): Move | undefined {
  const results = resultsOf(run.workflow, round);
  if (results.length < round.tasks.length) return undefined;
  const verdict =
    (["failed", "stopped", "unverified"] as const).find((each) => results.some((result) => result.verdict === each)) ??
    "verified";
  const worst = results.filter((result) => result.verdict === verdict && result.reason !== undefined);
  const reason =
    worst
      .map((each) => (each.item === undefined ? "" : `${labelOf(stage.name, each.item)}: `) + each.reason)
      .join("\n") || undefined;
  if (verdict === "stopped")
    return stopRound(round, { reason: worst[0]?.stop?.reason ?? "stage_failed", detail: reason ?? "" });
  if (verdict === "failed") return failRound(run, round, reason ?? "Its checks failed.");
  const fault = results.find((result) => result.fault !== undefined)?.fault;
  if (fault) return failRound(run, round, fault);

  const outputs = stage.forEach ? gathered(stage, results) : (results[0]?.outputs ?? {});
  if (verdict === "unverified" && !stage.allowUnverified) {
    return settle(run, round, { status: "unverified", verdict, reason, outputs, files: round.input });
  }
  const { input } = round;
  const made = results.map(({ runId, handsOn }): Files => {
    const isSame = stage.checksOnly || handsOn.tree === input.tree;
    return isSame ? input : { ...handsOn, parts: [...input.parts, runId] };
  });
  const joined = join(run, made);
  if ("do" in joined) return joined;
  if (joined.clash) return failRound(run, round, joined.clash);
  return settle(run, round, { status: "done", verdict, reason, outputs, files: joined.files });
}

function gathered({ outputs }: ContractStage, results: { outputs: ParameterValues }[]): ParameterValues {
  const all = (name: string): string[] => results.flatMap((result) => result.outputs[name] ?? []).map(showValue);
  return Object.fromEntries(Object.keys(outputs).map((name) => [name, all(name)]));
}

/** Records the end, with what the stage's loop makes of it. */
function settle(run: WorkflowRun, round: Round, end: StageEnd): Move {
  const { workflow } = run;
  const { loop } = stageNamed(workflow.definition, round.stage);
  if (!loop) return ended(round, end);
  const variables = variablesFor(run, round.stage, round.round, end);
  const goesBack = loop.when === undefined ? end.status === "failed" : conditionIn("loop.when", loop.when, variables);
  const fail = (reason: string): StageEnd => ({ ...failed(round), outputs: end.outputs, reason });
  // A stage that failed gave no outputs for the condition to read, and its own reason says more.
  if (goesBack instanceof Refusal) return ended(round, end.status === "failed" ? end : fail(goesBack.message));
  if (!goesBack) return ended(round, end);

  const given = loop.reason === undefined ? undefined : valueIn("loop.reason", loop.reason, variables);
  const reason = (typeof given === "string" && given) || end.reason || `This held: ${loop.when}`;
  if (workflow.backs.filter(({ from }) => from === round.stage).length >= loop.max) {
    return ended(round, fail(`It sent the work back ${counted(loop.max, "time")}, which is its "max". ${reason}`));
  }
  const stop = run.stop ?? spentBudget(run);
  if (stop) return stopRound(round, { ...stop, detail: `${stop.detail} The work would have gone back: ${reason}` });
  return ended(round, { ...end, sendsBack: boundText(reason, MAX_REASON_BYTES) });
}

function ended({ stage, round }: Round, end: StageEnd): Move {
  const reason = end.reason && boundText(end.reason, MAX_REASON_BYTES);
  return record({ type: "stage.ended", stage, round, end: { ...end, reason } });
}

function done({ input }: Round): StageEnd {
  return { status: "done", verdict: null, outputs: {}, files: input };
}

function failed({ input }: Round): StageEnd {
  return { status: "failed", verdict: "failed", outputs: {}, files: input };
}
