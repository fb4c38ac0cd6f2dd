import type { Contract } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { createRun } from "@/server/journal/create";
import { listed } from "@/server/receipt/not-verified";
import type { MoveOf } from "@/server/run/delivery";
import type { Work } from "@/server/run/delivery-events";
import type { RunState, Verification } from "@/server/run/state";
import { failedByCode, standingVerification } from "@/server/run/verdict";
import { Blocked, type Job } from "./job";
import type { Subject } from "./subject";
import { treeOf } from "./trees";

export type Finding = { kind: "pending" | "holds" } | { kind: "broken"; detail: string; run: RunState };

/** Starts a run with no agent for each contract whose checks the result has been through. */
export async function startVerifiers(job: Job, subject: Subject, work: Work): Promise<string[]> {
  const round = `${job.delivery.verifications.length}-${work.base.commit}`;
  const runIds: string[] = [];
  for (const judge of subject.judges.filter(({ contract }) => ladderOf(contract).length > 0)) {
    runIds.push(await startVerifier(job, judge, work, { round, isOfWhole: judge === subject.run }));
  }
  return runIds;
}

/** The result holds on the moved target when nothing fails there that had not failed before. */
export async function findingOf(job: Job, subject: Subject, { runIds, work }: MoveOf<"rebased">): Promise<Finding> {
  let isPending = false;
  for (const runId of runIds) {
    const { run, verification: now } = await readVerifier(job, runId, work);
    const judge = await job.run(run.attested?.ref ?? "");
    let before = standingVerification(judge);
    // An earlier stage never saw the whole change, which its checks may not be meant for.
    if (now && judge.tree !== subject.run.tree && lossIn(before, now)) {
      const control = await startVerifier(job, judge, subject.work, { round: `${runId}-before`, isOfWhole: false });
      await job.journal.database.prisma.deliveryRun.createMany({
        data: { runId: control, deliveryId: job.row.id },
        skipDuplicates: true,
      });
      before = (await readVerifier(job, control, subject.work)).verification;
      isPending ||= !before;
    }
    isPending ||= !now;
    const loss = now && lossIn(before, now);
    if (loss) return { kind: "broken", run, detail: `On top of the target, the result ${loss} (${runId}).` };
  }
  return { kind: isPending ? "pending" : "holds" };
}

function lossIn(before: Verification | undefined, now: Verification): string | undefined {
  if (!before) return undefined;
  const passedIn = ({ checks }: Verification): string[] =>
    checks.filter(({ status }) => status === "passed").map(({ name }) => name);
  const lost = passedIn(before).filter((name) => !passedIn(now).includes(name));
  if (lost.length === 0 && (!failedByCode(now) || failedByCode(before))) return undefined;
  const failed = now.checks
    .filter(({ name, status }) => status === "failed" || lost.includes(name))
    .map(({ name }) => name);
  return failed.length > 0 ? `no longer passes ${listed(failed)}` : "fails its set-up or its scope";
}

/** It has no verification while it is at work. */
async function readVerifier(
  job: Job,
  runId: string,
  work: Work,
): Promise<{ run: RunState; verification?: Verification }> {
  const run = await job.run(runId);
  // Anyone who may start a run can choose its idempotency key.
  if (run.attested?.forDelivery !== job.row.id || run.tree !== treeOf(work)) {
    throw new Blocked(`${runId} is not the run that Belay started to verify this result.`);
  }
  if (!run.finished) return { run };
  const verification = standingVerification(run);
  if (verification) return { run, verification };
  throw new Blocked(`${runId} was to verify the result again, and stopped. ${run.finished.stop?.detail ?? ""}`);
}

async function startVerifier(
  { journal, row: { id } }: Job,
  judge: RunState,
  { base, checkpoints }: Work,
  { round, isOfWhole }: { round: string; isOfWhole: boolean },
): Promise<string> {
  const { organisationId, projectId, runId, name, author, parameters, hidden, harness } = judge;
  const row = await journal.database.prisma.run.findUniqueOrThrow({
    where: { id: runId },
    select: { directory: true, sealedSecrets: true, contractVersion: { select: { text: true } } },
  });
  const contract = checksOf(judge.contract, isOfWhole);
  const attested = { ref: runId, commit: null, forDelivery: id, checkpoints, unapproved: [] };
  // Checks may read the artifacts of earlier stages.
  const stage = judge.stage?.artifacts.length ? judge.stage : undefined;
  return createRun(journal, {
    organisationId,
    projectId,
    contractText: row.contractVersion.text,
    directory: row.directory ?? undefined,
    idempotencyKey: `${id}-verify-${runId}-${round}`,
    sealedSecrets: row.sealedSecrets,
    facts: { name, contract, author, parameters, base, model: null, hidden, attested, stage, harness },
  });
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
