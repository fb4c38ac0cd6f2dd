import { sha256 } from "@/server/base/digest";
import { newId } from "@/server/base/ids";
import { DEFAULT_EXPIRY_MS } from "@/server/gateway/hold";
import type { Recorder } from "@/server/journal/lease";
import type { Conflict } from "@/server/run/conflicts";
import type { ApprovalRequest } from "@/server/run/records";
import { recoveryOf } from "@/server/run/recovery";

/** Puts Belay's own question in the inbox. The next attempt's brief holds the answer. */
export function askAboutConflict(recorder: Recorder, { id, question, clauses }: Conflict): void {
  const request: ApprovalRequest = {
    id: newId("apr"),
    kind: "question",
    callId: id,
    tool: "ask_human",
    args: { question, conflict: clauses },
    rule: "conflict between checks",
    reason: "Belay asks this, from the evidence of three attempts.",
    digest: sha256(question),
    risk: "read",
    expiresAt: new Date(Date.now() + DEFAULT_EXPIRY_MS).toISOString(),
  };
  recorder.record({ type: "approval.requested", request, recovery: recoveryOf("contradiction") });
}
