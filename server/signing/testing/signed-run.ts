import { sha256 } from "@/server/base/digest";
import { emptyHead, link, unlink } from "@/server/journal/chain";
import { receiptOf } from "@/server/receipt/receipt";
import { foldAll } from "@/server/run/fold";
import { factsOf, REVIEWER, SANDBOX, verification } from "@/server/run/testing/runs";
import { loadSigningKey, newSigningKeyPem } from "../keys";

export const newKey = () => loadSigningKey(newSigningKeyPem());

/** The stored journal of a small verified run that was then reviewed, with its receipt and what it names. */
export function reviewedRun(decision = "Kept the API.") {
  const [runId, tree, contractText, pack] = ["run_1", "a".repeat(40), "objective: Fix it.", "PACK"];
  const facts = factsOf({ acceptance: [{ name: "tests", run: "npm test" }] });
  const base = { ...facts.base, commit: "c".repeat(40), tree, packs: [sha256(pack)] };
  const rows = [];
  for (const event of [
    {
      type: "run.created",
      runId,
      organisationId: "org_default",
      projectId: "prj_default",
      contractVersion: 1,
      contractDigest: sha256(contractText),
      ...facts,
      base,
    },
    { type: "workspace.prepared", sandbox: SANDBOX },
    { type: "memory.recorded", kind: "decision", text: decision },
    ...verification({ attempt: 1, tree }, { tests: "passed" }),
    { type: "run.finished", verdict: "verified", stop: null, tree, changes: [], patch: sha256("") },
    { type: "review.recorded", decision: "accepted", by: REVIEWER },
  ])
    rows.push(link(rows.at(-1) ?? emptyHead(runId), event).stored);
  return { rows, contractText, pack, receipt: receiptOf(foldAll(unlink(runId, emptyHead(runId), rows))) };
}
