import type { EventOf } from "@/server/run/events";
import { blamesMerge, blamesStage } from "@/server/workflow/blame";
import { stageNamed } from "@/server/workflow/definition";
import { gateCallId } from "@/server/workflow/state";
import { eventsOf, type Trace } from "../trace";
import { cite, quoted, type Rule } from "./finding";

/** The end of the stage that a workflow's verdict names. */
export function decidingStage(trace: Trace): EventOf<"stage.ended"> | undefined {
  const stop = trace.run.finished?.stop;
  return eventsOf(trace, "stage.ended").findLast(({ stage, end }) => blamesStage(stop, stage, end.verdict));
}

/** A gate has no run whose diagnosis the workflow could repeat. */
export const closedGate: Rule = (trace) => {
  const { workflow, approvals } = trace.run;
  const ended = decidingStage(trace);
  if (!workflow || !ended || stageNamed(workflow.definition, ended.stage).kind !== "gate") return undefined;
  const { stage, end } = ended;
  const { answer, expired } = approvals.findLast(({ request }) => request.callId === gateCallId(ended)) ?? {};
  const closed = cite(ended, end.reason ?? `The gate ${quoted(stage)} did not open.`);
  if (expired) {
    const summary = `Nobody answered the gate ${quoted(stage)} in time.`;
    return { cause: "infrastructure", signature: `nobody answers the gate ${stage}`, summary, citations: [closed] };
  }
  const passed = eventsOf(trace, "stage.reported").findLast(
    ({ seq, result }) => seq < ended.seq && result.verdict === "verified",
  );
  if (answer?.decision !== "deny" || !passed) return undefined;
  return {
    cause: "weak_verification",
    signature: `verified, then denied at the gate ${stage}${answer.reason ? `: ${answer.reason}` : ""}`,
    summary: `The stage ${quoted(passed.stage)} was verified and the gate ${quoted(stage)} was denied, so no check covers what was wrong.`,
    citations: [cite(passed, `The stage ${quoted(passed.stage)} was verified.`), closed],
  };
};

export const failsTogether: Rule = (trace) => {
  const again = eventsOf(trace, "stage.reported").findLast(
    ({ stage, result }) => result.verdict === "failed" && blamesMerge(trace.run.finished?.stop, stage),
  );
  return (
    again && {
      cause: "weak_verification",
      signature: "stages pass alone, and fail together",
      summary: `Each stage was verified on its own files, and the checks of ${quoted(again.stage)} fail on their merge.`,
      citations: [cite(again, `The checks of ${quoted(again.stage)} failed on the final files.`)],
    }
  );
};
