import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import type { Prisma } from "@/server/database/generated/client";
import type { RunEvent } from "@/server/run/events";
import type { Actor } from "@/server/run/records";
import type { RunSummary } from "@/server/run/summary";
import type { Journal } from "./journal";
import { withSignals, type Signalling } from "./signals";

const MAX_MESSAGES = 100;

/** What people have asked of a run, with the signals that no worker has taken yet. `held`: only a hold has paused it. */
export type Course = "goes_on" | "pausing" | "paused" | "held" | "cancelling" | "finished";

interface CourseRow {
  status: string;
  cancelled: boolean;
  summary: string;
  isHeld: boolean;
  bodies: string[];
}

/** One statement, so that a signal cannot be missed on its way from its table into the status. */
export async function courseOf(sql: Pick<Prisma.TransactionClient, "$queryRaw">, runId: string): Promise<Course> {
  const [run] = await sql.$queryRaw<CourseRow[]>`
    SELECT status, cancelled, summary, EXISTS (SELECT FROM held_runs WHERE run_id = runs.id) AS "isHeld",
      ARRAY(SELECT body FROM signals WHERE run_id = runs.id ORDER BY created_at) AS bodies
    FROM runs WHERE id = ${runId}`;
  if (!run || run.status === "finished") return "finished";
  const waiting = run.bodies
    .map((body) => JSON.parse(body) as RunEvent)
    .flatMap((event) => ("hold" in event ? [] : event.type));
  if (run.cancelled || waiting.includes("run.cancelled")) return "cancelling";
  const last = waiting.findLast((type) => type === "run.paused" || type === "run.resumed");
  if (last === "run.paused") return "pausing";
  if (run.status !== "paused") return "goes_on";
  if (!last && !(JSON.parse(run.summary) as RunSummary).hold) return "paused";
  return run.isHeld ? "held" : "goes_on";
}

/** Asking twice changes nothing. */
export function pauseRun(journal: Journal, runId: string, by: Actor, reason: string | undefined): Promise<void> {
  return withSignals(journal, runId, async (signalling) => {
    if (!["goes_on", "held"].includes(await openCourse(signalling, runId))) return;
    await signalling.send(newId("pause"), { type: "run.paused", by, reason });
  });
}

/** Lifts a pause, or one that is on its way, and ends a model's back-off. Any other run is left as it is. */
export function unpauseRun(journal: Journal, runId: string, by: Actor): Promise<void> {
  return withSignals(journal, runId, async ({ tx, send }) => {
    const course = await courseOf(tx, runId);
    const isHeld = course === "goes_on" ? await isBackingOff(tx, runId) : course === "paused" || course === "pausing";
    if (!isHeld) return;
    await send(newId("resume"), { type: "run.resumed", by });
    await tx.run.updateMany({ where: { id: runId, status: "paused" }, data: { status: "queued" } });
  });
}

async function isBackingOff(tx: Prisma.TransactionClient, runId: string): Promise<boolean> {
  const last = await tx.event.findFirst({
    where: { runId, type: { in: ["model.failed", "model.replied", "run.resumed"] } },
    orderBy: { seq: "desc" },
  });
  const { retryAt = "" } = JSON.parse(last?.body ?? "{}") as { retryAt?: string };
  return Date.parse(retryAt) > Date.now();
}

export function messageRun(journal: Journal, runId: string, by: Actor, text: string): Promise<void> {
  return withSignals(journal, runId, async (signalling) => {
    const { tx, send } = signalling;
    await openCourse(signalling, runId);
    const journalled = await tx.event.count({ where: { runId, type: "message.sent" } });
    const waiting = await tx.signal.count({ where: { runId, id: { startsWith: "message" } } });
    if (journalled + waiting >= MAX_MESSAGES) {
      throw new BelayError(
        "conflict",
        `${runId} has had ${MAX_MESSAGES} messages, the most that a run takes. Fork it with a contract that says what you want.`,
      );
    }
    await send(newId("message"), { type: "message.sent", by, text });
  });
}

async function openCourse({ tx }: Signalling, runId: string): Promise<Course> {
  const course = await courseOf(tx, runId);
  if (course !== "finished" && course !== "cancelling") return course;
  const end = course === "finished" ? "has already finished" : "has been cancelled";
  throw new BelayError(
    "conflict",
    `${runId} ${end}, so nothing changed. "belay fork ${runId}" goes on from its files.`,
  );
}
