import { acting, audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Canary, Prisma } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { crashPoint } from "@/server/machine/crash-points";
import { countedOn, type CanaryOutcome } from "@/server/run/canary";
import type { Actor } from "@/server/run/records";
import { addSwitch, lockCurrent } from "../harness/save";
import { judgeCanary } from "./judge";
import { readOutcome } from "./outcome";
import { claimDue, type Claim } from "./queue";
import { tallyOf, termsIn } from "./read-canary";

const WATCH: Actor = { kind: "canary", id: "canary", name: "the canary" };

/** For a command that works with no server. */
export async function countDueRuns(journal: Journal): Promise<void> {
  for (let claims; (claims = await claimDue(journal.database)).length > 0;) await countRuns(journal, claims);
}

/** Counts these runs, and acts on what each of their canaries then shows. A count and its consequence are one commit. */
export async function countRuns(journal: Journal, claims: Claim[]): Promise<void> {
  const { database } = journal;
  for (const id of new Set(claims.map(({ canaryId }) => canaryId))) {
    const counts: (Claim & { outcome: CanaryOutcome | null })[] = [];
    for (const claim of claims.filter(({ canaryId }) => canaryId === id)) {
      counts.push({ ...claim, outcome: await readOutcome(journal, claim.runId) });
    }
    const { projectId } = await database.prisma.canary.findUniqueOrThrow({ where: { id } });
    await database.prisma.$transaction(async (tx) => {
      await lockCurrent(tx, projectId);
      const canary = await tx.canary.findFirst({ where: { id, endedAt: null } });
      for (const { runId, claim, outcome } of counts) {
        // An ended canary keeps the figures on which it ended.
        await tx.canaryRun.updateMany({ where: { runId, claim }, data: { dueAt: null, ...(canary && { outcome }) } });
      }
      if (canary) await act(database, tx, canary);
      crashPoint("canary.in_transaction");
    });
  }
}

async function act(database: Database, tx: Prisma.TransactionClient, canary: Canary): Promise<void> {
  const { id, organisationId, projectId, version, baseline } = canary;
  const tally = await tallyOf(tx, id);
  const judgement = judgeCanary(termsIn(canary), tally);
  const record = (name: string): Promise<void> =>
    audit(acting(database, { name, organisationId, projectId, actor: WATCH }), tx, {
      target: id,
      version,
      baseline,
      passed: `${tally.canary.passed} of ${countedOn(tally.canary)}`,
      baselinePassed: `${tally.current.passed} of ${countedOn(tally.current)}`,
    });

  if (judgement === "go_on") return;
  if (judgement === "roll_back") {
    const data = { status: "rolled_back", question: null, endedBy: WATCH.name, endedAt: new Date() };
    await tx.canary.update({ where: { id }, data });
    return record("canaries.rollBack");
  }
  if (judgement === "activate" && canary.status === "running") {
    // What is not counted yet may be a rejection. Whoever counts it comes here again.
    if ((await tx.canaryRun.count({ where: { canaryId: id, dueAt: { not: null } } })) > 0) return;
    const reason = `It held as the canary ${id}, which ${canary.startedBy} set to become current.`;
    await addSwitch(tx, { projectId, previous: baseline, version, switchedBy: WATCH.name, reason });
    return record("canaries.promote");
  }
  // Once a person has been asked, the answer is theirs.
  const question = judgement === "activate" ? "held" : judgement;
  if (question !== canary.question) await tx.canary.update({ where: { id }, data: { status: "waiting", question } });
}
