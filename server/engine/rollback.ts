import { stringify } from "yaml";
import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import type { Run } from "@/server/database/generated/client";
import { planOf, type Plan } from "@/server/gateway/effects/rollback-plan";
import { createRun } from "@/server/journal/create";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { listed } from "@/server/receipt/not-verified";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { RunSummary } from "@/server/run/summary";
import { emptyBase } from "@/server/workspace/capture/capture";
import { nameOf, validContract } from "./start";

export interface RollbackPlan extends Plan {
  /** The rollback that is carrying this plan out. */
  open: string | null;
}

export async function planRollback(journal: Journal, row: Run): Promise<RollbackPlan> {
  return (await survey(journal, row)).plan;
}

/** Starts a run that proposes the undo calls. While one is open, that one is the answer. */
export async function startRollback(
  journal: Journal,
  row: Run,
  author: Actor,
): Promise<{ runId: string; created: boolean }> {
  const { run, plan, latest } = await survey(journal, row);
  const { calls, cannotUndo, open } = plan;
  if (open) return { runId: open, created: false };
  if (calls.length === 0) {
    const kept = listed(cannotUndo.map(({ tool, effectId, reason }) => `${tool} (${effectId}): ${reason}`));
    throw new BelayError("conflict", `${row.id} has no effect left that Belay can undo. ${kept}`.trim());
  }
  const { contractText, contract } = rollbackContract(run);
  const runId = await createRun(journal, {
    organisationId: run.organisationId,
    projectId: run.projectId,
    contractText,
    directory: undefined,
    // Two requests that saw the same plan get the same run.
    idempotencyKey: `rollback of ${row.id} after ${latest ?? "none"}`,
    // They were the operator's to give, so nobody else may spend them.
    sealedSecrets: author.kind === "operator" ? row.sealedSecrets : undefined,
    facts: {
      name: nameOf(contract),
      contract,
      author,
      base: emptyBase(),
      model: null,
      hidden: [],
      tools: run.pinnedTools,
      rollback: { of: row.id, calls, cannotUndo },
      harness: run.harness,
    },
  });
  return { runId, created: true };
}

async function survey(
  journal: Journal,
  row: Run,
): Promise<{ run: RunState; plan: RollbackPlan; latest: string | undefined }> {
  if (row.workflow !== null) {
    const fix = `Roll back the run of each, latest first. "belay receipt ${row.id}" lists them.`;
    throw new BelayError("conflict", `${row.id} is a workflow, whose effects are its stages'. ${fix}`);
  }
  if ((JSON.parse(row.summary) as RunSummary).parent?.role !== "stage") refuseChild(row, "rolled back");
  if (row.status !== "finished") {
    throw new BelayError("conflict", `${row.id} has not finished. Let it finish or cancel it, then roll it back.`);
  }
  if (row.rollbackOf !== null) {
    throw new BelayError("conflict", `${row.id} is itself a rollback. To redo its effects, run the contract again.`);
  }
  const rows = await journal.database.prisma.run.findMany({
    where: { rollbackOf: row.id },
    orderBy: { number: "asc" },
  });
  const run = await readRun(journal, row);
  const earlier = await Promise.all(rows.map((each) => readRun(journal, each)));
  const open = earlier.find(({ finished }) => !finished)?.runId ?? null;
  return { run, plan: { ...planOf(run, earlier), open }, latest: rows.at(-1)?.id };
}

/** Nothing of the parent's contract but its rights: no source, no set-up, no checks and no agent. */
function rollbackContract({ runId, name, contract: parent }: RunState): { contractText: string; contract: Contract } {
  const written = { name: `Roll back ${name}`, objective: `Undo the effects of ${runId}, latest first.` };
  const contractText = `# Written by Belay. The tools and the policy are those of ${runId}.\n${stringify(written)}`;
  const own = validContract(contractText);
  const approvalRequired = { ...own.approvalRequired, tools: parent.approvalRequired.tools };
  return { contractText, contract: { ...own, approvalRequired, tools: parent.tools, policy: parent.policy } };
}
