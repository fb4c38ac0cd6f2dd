import { z } from "zod";
import { faultsIn } from "@/server/context/parts/failure";
import { formatTests } from "@/server/receipt/figures";
import type { CheckResult } from "@/server/run/evidence";
import { hasOutsideAgent } from "@/server/run/outside";
import { rehearse } from "@/server/verify/rehearse";
import { saveCheckpoint } from "../checkpoint";
import { defineTool, type Tool } from "../tool";

const ONLY_A_TRY = "This was only a try. Hidden checks and sentences are left to the verification at the end.";

export const verifyTool: Tool = defineTool({
  name: "verify",
  description:
    "Try the contract's visible checks on a fresh copy of your changes, as Belay will at the end. It uses up no attempt.",
  risk: "read",
  target: "none",
  input: z.strictObject({}),
  isOffered: hasOutsideAgent,
  async run(_args, { recorder, workspace, lab: openLab }) {
    const lab = await openLab();
    const saved = await saveCheckpoint({ recorder, workspace, store: lab.store }, undefined);
    if (!saved.ok) return saved;
    const rehearsal = await rehearse(lab);
    const lines = [...rehearsal.checks.flatMap(standingOf), ...faultsIn({ ...rehearsal, rulings: [] })];
    return { ok: true, output: lines.join("\n\n") || "The contract has no visible check.", notes: [ONLY_A_TRY] };
  },
});

/** A failed check is told in full, with the other faults. */
function standingOf({ name, status, reason, tests }: CheckResult): string[] {
  if (status === "failed") return [];
  if (status === "passed") return [`The check "${name}" passed.${tests ? ` Tests: ${formatTests(tests)}.` : ""}`];
  return [`The check "${name}" is no evidence. ${reason}`];
}
