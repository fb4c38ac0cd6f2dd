import { postAction } from "@/server/journal/actions";
import { crashPoint } from "@/server/machine/crash-points";
import type { Vault } from "@/server/secrets/vault";
import { isWorkflowRun, type Move } from "@/server/workflow/moves";
import { currentRound } from "@/server/workflow/state";
import type { Parenting } from "../children";
import { collectStage } from "./collect-stage";
import { askAtGate } from "./gate";
import { startStage } from "./start-stage";
import { joinTrees, showTree } from "./trees";

/** Does one move of a workflow and records what came of it. */
export async function makeMove(shift: Parenting & { vault: Vault }, move: Move): Promise<void> {
  const { lease, journal } = shift;
  const { run } = lease;
  if (!isWorkflowRun(run)) throw new Error(`${run.runId} is no workflow.`);
  switch (move.do) {
    case "record":
      return move.events.forEach((event) => lease.record(event));
    case "start":
      return startStage(shift, run, move.runId);
    case "collect":
      return collectStage(shift, run, move.runId);
    case "join":
      return joinTrees(shift, run, move.onto, move.parts);
    case "ask":
      return askAtGate(shift, run, move.stage);
    case "post": {
      const request = currentRound(run.workflow, move.stage)?.action?.request;
      if (!request) throw new Error(`The stage ${move.stage} has requested nothing.`);
      await lease.commit();
      crashPoint("action.after_intent");
      await postAction(journal, request);
      crashPoint("action.after_post");
      return lease.record({ type: "action.posted", requestId: request.id });
    }
    case "finish":
      // The ordinary finish follows, once these files are the run's.
      return showTree(shift, move.files);
  }
}
