import { boundText } from "@/server/base/bounded-text";
import { sha256 } from "@/server/base/digest";
import { newId } from "@/server/base/ids";
import { DEFAULT_EXPIRY_MS, PREVIEW_BYTES } from "@/server/gateway/hold";
import { crashPoint } from "@/server/machine/crash-points";
import type { ApprovalRequest } from "@/server/run/records";
import { shownPatch } from "@/server/secrets/shown-patch";
import type { Vault } from "@/server/secrets/vault";
import { stageNamed } from "@/server/workflow/definition";
import type { WorkflowRun } from "@/server/workflow/moves";
import { currentRound, gateCallId } from "@/server/workflow/state";
import type { Parenting } from "../children";
import { showTree, storeWith } from "./trees";

/** Puts a gate in the inbox, with its values and the whole change so far. */
export async function askAtGate(shift: Parenting & { vault: Vault }, run: WorkflowRun, name: string): Promise<void> {
  const [stage, round] = [stageNamed(run.workflow.definition, name), currentRound(run.workflow, name)];
  if (stage.kind !== "gate" || !round) throw new Error(`${run.runId} is not at the gate ${name}.`);
  const { input } = round;
  await showTree(shift, input);
  const { bytes } = await shownPatch(await storeWith(shift, [input]), input.tree, shift.vault.redactor);
  const args = { question: stage.ask, stage: name, values: round.tasks[0]?.values ?? {} };
  const request: ApprovalRequest = {
    id: newId("apr"),
    kind: "gate",
    callId: gateCallId(round),
    tool: "gate",
    args,
    rule: `the gate ${name}`,
    reason: stage.ask,
    digest: sha256(JSON.stringify([args, input.tree])),
    preview: bytes.length > 0 ? boundText(new TextDecoder().decode(bytes), PREVIEW_BYTES) : undefined,
    risk: "reversible",
    notBy: stage.notAuthor ? run.author : undefined,
    expiresAt: new Date(Date.now() + (stage.expiresMs ?? DEFAULT_EXPIRY_MS)).toISOString(),
  };
  shift.lease.record({ type: "approval.requested", request });
  crashPoint("approval.after_request");
}
