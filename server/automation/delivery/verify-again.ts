import type { Contract } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { createRun } from "@/server/journal/create";
import { listed } from "@/server/receipt/not-verified";
import type { MoveOf } from "@/server/run/delivery";
import type { Work } from "@/server/run/delivery-events";
import type { RunState } from "@/server/run/state";
import { failedByCode, standingVerification } from "@/server/run/verdict";
import { Blocked, type Job } from "./job";
import type { Subject } from "./subject";
import { treeOf } from "./trees";

export type Finding = { kind: "pending" | "holds" } | { kind: "broken"; detail: string; run: RunState };

/** Starts a run with no agent for each contract whose checks the result has passed. */
export async function startVerifiers(job: Job, subject: Subject, work: Work): Promise<string[]> {
  const { id, verifications } = job.delivery;
  const runIds: string[] = [];
  for (const judge of judgesOf(subject)) {
    const { organisationId, projectId, runId, name, author, parameters, hidden, harness } = judge;
    const row = await job.journal.database.prisma.run.findUniqueOrThrow({
      where: { id: runId },
      select: { directory: true, sealedSecrets: true, contractVersion: { select: { text: true } } },
    });
    const contract = checksOf(judge.contract, judge.base.tree === subject.work.base.tree && judge === subject.run);
    const attested = { ref: runId, commit: null, forDelivery: id, checkpoints: work.checkpoints, unapproved: [] };
    runIds.push(
      await createRun(job.journal, {
        organisationId,
        projectId,
        contractText: row.contractVersion.text,
        directory: row.directory ?? undefined,
        idempotencyKey: `${id}-verify-${verifications.length}-${runId}-${work.base.commit}`,
        sealedSecrets: row.sealedSecrets,
        facts: { name, contract, author, parameters, base: work.base, model: null, hidden, attested, harness },
      }),
    );
  }
  return runIds;
}

/** The result holds on the moved target when nothing fails there that had not failed before. */
export async function findingOf(job: Job, { runIds, work }: MoveOf<"rebased">): Promise<Finding> {
  const runs = await Promise.all(runIds.map((runId) => job.run(runId)));
  for (const run of runs) {
    // Anyone who may start a run can choose its idempotency key.
    if (run.attested?.forDelivery !== job.row.id || run.tree !== treeOf(work)) {
      throw new Blocked(`${run.runId} is not the run that Belay started to verify this result.`);
    }
    if (!run.finished) continue;
    const now = standingVerification(run);
    if (!now)
      throw new Blocked(`${run.runId} was to verify the result again, and stopped. ${run.finished.stop?.detail ?? ""}`);
    const before = standingVerification(await job.run(run.attested.ref));
    const passed = new Set(now.checks.filter(({ status }) => status === "passed").map(({ name }) => name));
    const lost = (before?.checks ?? []).filter(({ name, status }) => status === "passed" && !passed.has(name));
    if (lost.length === 0 && (!failedByCode(now) || !before || failedByCode(before))) continue;
    const ran = lost.filter(({ name }) => now.checks.some((check) => check.name === name)).map(({ name }) => name);
    const what = ran.length > 0 ? `no longer passes ${listed(ran)}` : "fails its set-up or its scope";
    return { kind: "broken", run, detail: `On top of the target, the result ${what} (${run.runId}).` };
  }
  return { kind: runs.every(({ finished }) => finished) ? "holds" : "pending" };
}

function judgesOf({ judges }: Subject): RunState[] {
  return judges.filter(({ contract }) => ladderOf(contract).length > 0);
}

/**
 * Rulings, approvals and the order of the work are facts about the change, and stay as they were. An earlier stage
 * made only a part of the change, so its scope and its `fails_before` say nothing about the whole.
 */
function checksOf(contract: Contract, isOfWhole: boolean): Contract {
  const { acceptance, scope, constraints } = contract;
  const checks = acceptance.checks.map((check) => ({
    ...check,
    testFirst: undefined,
    failsBefore: isOfWhole && check.failsBefore,
  }));
  return {
    ...contract,
    scope: { paths: isOfWhole ? scope.paths : [], sentences: [] },
    constraints: { protect: isOfWhole ? constraints.protect : [], sentences: [] },
    acceptance: { ...acceptance, checks, sentences: [] },
    approvalRequired: { commands: [], paths: [], pathsOnce: [], tools: [], sentences: [] },
    policy: [],
    judge: undefined,
    bestOf: undefined,
    deliver: undefined,
  };
}
