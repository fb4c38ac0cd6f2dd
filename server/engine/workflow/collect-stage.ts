import { boundText } from "@/server/base/bounded-text";
import { sha256 } from "@/server/base/digest";
import { Refusal } from "@/server/contract/scalar";
import { faultsIn } from "@/server/context/parts/failure";
import type { Journal } from "@/server/journal/journal";
import { crashPoint } from "@/server/machine/crash-points";
import { needingPerson } from "@/server/receipt/approval-sentences";
import { receiptOf, type Receipt } from "@/server/receipt/receipt";
import { childOf } from "@/server/run/children";
import { winnerOf } from "@/server/run/contest";
import { notesFrom, ownEffects, reportOf } from "@/server/run/handover";
import type { RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { standingVerification } from "@/server/run/verdict";
import { canonicalJson, statementOf } from "@/server/signing/statement";
import { MAX_REASON_BYTES } from "@/server/workflow/end";
import type { RunResult } from "@/server/workflow/events";
import type { WorkflowRun } from "@/server/workflow/moves";
import { outputsIn } from "@/server/workflow/outputs";
import { pinOf } from "@/server/workflow/state";
import { postOf } from "@/server/workflow/terms";
import { readChild, type Parenting } from "../children";
import { handOn } from "./hand-on";
import { showTree } from "./trees";

const MAX_CHANGED_PATHS = 200;

/** Takes in the finished run of a stage: its receipt's digest, its outputs, its files and its spend. */
export async function collectStage(parenting: Parenting, run: WorkflowRun, runId: string): Promise<void> {
  const { journal, lease } = parenting;
  const post = postOf(run.workflow, runId);
  const child = await readChild(journal, runId);
  const receipt = receiptOf(child);
  if (!receipt) throw new Error(`${runId} has not finished.`);
  const { verdict, stop, journalHead, verified, notVerified } = receipt;
  const endedWell = verdict === "verified" || verdict === "unverified";
  const handed = await handOn(parenting, post, child, endedWell);
  const outputs = endedWell ? outputsIn(await lastWordsOf(journal, child), child.stage?.outputs ?? {}) : {};
  const result: RunResult = {
    verdict,
    stop,
    reason: verdict === "verified" ? undefined : boundText(reasonOf(run, child, receipt), MAX_REASON_BYTES),
    receipt: sha256(canonicalJson(statementOf(receipt))),
    journalHead,
    baseTree: child.base.tree,
    tree: receipt.resultTree,
    ...handed,
    ...(outputs instanceof Refusal ? { outputs: {}, fault: outputs.message } : { outputs }),
    changed: pathsOf(receipt.changed).slice(0, MAX_CHANGED_PATHS),
    verified,
    notVerified,
    risks: receipt.risks.map(({ text }) => text),
    toApprove: endedWell ? needingPerson(receipt.approvalRequired).map(({ text }) => text) : [],
  };
  crashPoint("stage.before_report");
  // The effects stay the stage's own, since its contract has the tools that confirm and undo them.
  const effects = ownEffects(child)
    .filter(({ sends }) => sends > 0)
    .map((effect) => ({ ...effect, result: undefined }));
  const memories = endedWell ? notesFrom(child, run) : [];
  const report = reportOf(child, { effects, changed: receipt.changed.length, memories });
  lease.record({ type: "child.reported", childId: runId, report });
  lease.record({ type: "stage.reported", stage: post.stage.name, runId, result });
  if (result.handsOn.tree !== post.input.tree) await showTree(parenting, result.handsOn);
}

async function lastWordsOf(journal: Journal, child: RunState): Promise<string> {
  const winner = winnerOf(child);
  return (winner ? await readChild(journal, winner.runId) : child).lastClaim ?? "";
}

/** A loop hands this to an agent, so it says no more of a hidden check than that it failed. */
function reasonOf(run: WorkflowRun, child: RunState, { verdict, stop, notVerified }: Receipt): string {
  const verification = standingVerification(child);
  if (verdict === "failed" && verification) return faultsIn(verification).join("\n\n");
  if (!stop) return `Nothing proves: ${notVerified.map(({ name }) => name).join("; ")}`;
  const own = pinOf(run.workflow, child.stage?.name ?? "").terms.contract.budget;
  const given = childOf(run, child.runId)?.budget;
  const limit = (["usd", "turns", "minutes"] as const).find((each) => each === stop.reason);
  return limit && given?.[limit] !== own[limit] ? `${stop.detail} That was its share of the workflow's.` : stop.detail;
}
