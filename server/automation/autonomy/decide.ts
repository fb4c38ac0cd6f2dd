import { randomInt } from "node:crypto";
import type { ClientBase } from "pg";
import { BelayError } from "@/server/base/errors";
import { acting } from "@/server/database/audit";
import { reviewRun } from "@/server/engine/review";
import { dialKeyOf, readDial, type Dial } from "@/server/journal/dials";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import type { Settings } from "@/server/machine/settings";
import { shareHasRoom } from "@/server/run/dial";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { openAudit } from "./audits";
import { caseOf, type Case } from "./case";
import { obstaclesOf } from "./eligibility";
import { lineageOf } from "./lineage";
import { changedLines } from "./patch-size";
import { awaitsDial, type Waiting } from "./queue";

const DIAL: Actor = { kind: "dial", id: "dial", name: "the autonomy dial" };
const MAX_PATCH_BYTES = 32 * 2 ** 20;

// Only if the dial is still as it was read. That, and not the lock, is what holds the share.
const COUNT = `
  UPDATE dials SET eligible = eligible + 1, accepted = accepted + $5
  WHERE project_id = $1 AND kind = $2 AND version = $3 AND eligible = $4`;

const SETTLE = `
  UPDATE dial_decisions SET state = $2, version = $3, reasons = $4, due_at = NULL WHERE run_id = $1 AND state = 'pending'`;

const TRY_LATER = `
  UPDATE dial_decisions SET due_at = now() + least(greatest(now() - queued_at, interval '1 second'), interval '1 hour')
  WHERE run_id = $1 AND state = 'pending'`;

/** The dial, or the run, changed while the decision was made. The run stays due. */
class Overtaken extends Error {}

/** Accepts a waiting run, or notes why a person must review it. A crash at any point leaves it waiting, and uncounted. */
export async function decideOn(settings: Settings, journal: Journal, { runId, projectId }: Waiting): Promise<void> {
  const { database } = journal;
  try {
    await database.prisma.$transaction(async (tx) => {
      // One decision at a time in a project, so that no branch is made for a run that then finds the share taken.
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('dial'), hashtext(${projectId}))`;
      if (await awaitsDial(database, runId)) await decide(settings, journal, runId);
    });
  } catch (error) {
    if (error instanceof Overtaken) return;
    await database.pool.query(TRY_LATER, [runId]);
    throw error;
  }
}

async function decide(settings: Settings, journal: Journal, runId: string): Promise<void> {
  const { prisma, pool } = journal.database;
  const row = await prisma.run.findUniqueOrThrow({ where: { id: runId } });
  const run = await readRun(journal, row);
  const dial = await readDial(prisma, dialKeyOf(run));
  if (!dial || run.review) return void (await prisma.dialDecision.deleteMany({ where: { runId, state: "pending" } }));
  const leave = async (reasons: string[]): Promise<void> => {
    // A ruling that has come meanwhile may have changed the answer.
    const unchanged = `${SETTLE} AND EXISTS (SELECT FROM runs WHERE id = $1 AND head_seq = $5)`;
    await pool.query(unchanged, [runId, "ineligible", dial.version, JSON.stringify(reasons), row.headSeq]);
  };
  if (dial.level === "review") return leave(["The dial was lowered before it came to this run."]);

  const facts = await readCase(journal, run);
  const obstacles = obstaclesOf(facts, dial.terms);
  if (obstacles.length > 0) return leave(obstacles);
  if (!shareHasRoom(dial.terms.share, dial)) return passOver(journal, runId, dial);
  crashPoint("dial.before_accept");
  await accept(settings, journal, run, dial, facts).catch((error: unknown) => {
    if (!(error instanceof BelayError) || error.kind === "setup") throw error;
    return leave([`It met the terms, and could not be accepted: ${error.message}`]);
  });
  crashPoint("dial.after_accept");
}

export async function readCase(journal: Journal, run: RunState): Promise<Case> {
  const digest = run.finished?.patch ?? "";
  const blob = await journal.database.prisma.blob.findUnique({ where: { digest }, select: { size: true } });
  const lines = blob && blob.size <= MAX_PATCH_BYTES ? changedLines(await journal.blobs.get(digest)) : null;
  return caseOf(run, await lineageOf(journal, run), lines);
}

async function passOver({ database }: Journal, runId: string, dial: Dial): Promise<void> {
  const { projectId, kind, version, eligible, accepted, terms } = dial;
  const reason = `It met the terms, and fell outside the share of ${terms.share}%: the dial has accepted ${accepted} of ${eligible + 1} such runs under this setting.`;
  await database.prisma.$transaction(async (tx) => {
    const counted = await tx.$executeRawUnsafe(COUNT, projectId, kind, version, eligible, 0);
    const settled = await tx.$executeRawUnsafe(SETTLE, runId, "beyond_share", version, JSON.stringify([reason]));
    if (counted + settled < 2) throw new Overtaken();
  });
}

async function accept(settings: Settings, journal: Journal, run: RunState, dial: Dial, facts: Case): Promise<void> {
  const { runId, organisationId, projectId } = run;
  const { kind, version, level, setBy, terms, eligible } = dial;
  const tolerated = [...new Set(facts.risks.flatMap(({ classes }) => classes))];
  const mark = { kind, version, level, share: terms.share, setBy, tolerated };
  const database = acting(journal.database, { name: "runs.accept", organisationId, projectId, actor: DIAL });
  const alongside = async (client: ClientBase): Promise<void> => {
    if ((await client.query(COUNT, [projectId, kind, version, eligible, 1])).rowCount === 0) throw new Overtaken();
    await client.query(SETTLE, [runId, "accepted", version, "[]"]);
    // Drawn once nothing about the run can change, from a source that nothing in it bears on.
    if (randomInt(100) < terms.audit) await openAudit(client, run);
    crashPoint("dial.in_transaction");
  };
  const receiptSeq = run.outcomes.at(-1)?.head.seq;
  const review = {
    decision: "accepted",
    by: DIAL,
    dial: mark,
    approved: [] as string[],
    receiptSeq,
    alongside,
  } as const;
  await reviewRun(settings, { ...journal, database }, runId, review);
}
