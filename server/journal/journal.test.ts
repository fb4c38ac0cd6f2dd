import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ensureHomeOrganisation } from "@/server/auth/caller";
import { temporaryHome } from "@/server/database/testing/servers";
import { until } from "@/server/machine/testing/processes";
import { factsOf, replied, REVIEWER } from "@/server/run/testing/runs";
import { answerApprovals } from "./approvals";
import { createRun } from "./create";
import { dueRuns } from "./due";
import { openJournal } from "./journal";
import { Lease, LeaseLost } from "./lease";
import { followEvents, readRun } from "./read";

const home = temporaryHome();
let journal;
beforeAll(async () => {
  journal = await openJournal(home.settings);
  await ensureHomeOrganisation(journal.database);
});
afterAll(async () => {
  await journal.close();
  home.remove();
});

const sql = (text, ...values) => journal.database.pool.query(text, values);
const newRun = (idempotencyKey?) =>
  createRun(journal, {
    organisationId: "org_default",
    projectId: "prj_default",
    contractText: "x",
    idempotencyKey,
    facts: factsOf(),
  });
const stored = async (id) => readRun(journal, await journal.database.prisma.run.findUnique({ where: { id } }));
const note = (text) => ({ type: "memory.recorded", kind: "fact", text });
const isDue = async (id) => (await dueRuns(journal, id)).length === 1;

async function runWith(...events) {
  const id = await newRun();
  const lease = await Lease.take(journal, id, "due");
  for (const event of events) lease.record(event);
  await lease.commit();
  await lease.release(0);
  return id;
}

describe("events", () => {
  it("keep NUL and half a surrogate pair", async () => {
    const text = "a\0b \ud83d \\u0000";
    expect((await stored(await runWith(note(text)))).memories[0].text).toBe(text);
  });

  it.each([
    ["changed", "UPDATE events SET body = replace(body, 'one', 'uno') WHERE run_id = $1", 2],
    [
      "changed along with its hash",
      "UPDATE events SET body = body || ' ', hash = encode(sha256((body || ' ')::bytea), 'hex') WHERE run_id = $1 AND seq = 2",
      3,
    ],
    ["dropped", "DELETE FROM events WHERE run_id = $1 AND seq = 2", 2],
    ["cut off the end", "DELETE FROM events WHERE run_id = $1 AND seq = 3", 3],
  ])("are refused once one was %s", async (_name, statement, seq) => {
    const id = await runWith(note("one"), note("two"));
    await sql(statement, id);
    await expect(stored(id)).rejects.toThrow(`altered at event ${seq}`);
  });

  it("reach a follower once and in order, from any point", async () => {
    const id = await newRun();
    const lease = await Lease.take(journal, id, "due");
    const seen = [];
    const following = (async () => {
      for await (const event of followEvents(journal, id, 1, new AbortController().signal)) seen.push(event.seq);
    })();
    for (let turn = 1; turn <= 600; turn += 1) {
      lease.record(replied(turn, []));
      if (turn % 7 === 0) await lease.commit();
    }
    lease.record({ type: "run.finished", verdict: "stopped", stop: null, tree: "", changes: [], patch: "" });
    await lease.commit();
    await lease.release(null);
    await following;
    expect(seen).toEqual(Array.from({ length: 601 }, (_, index) => index + 2));
  });
});

it("starts one run for one key, however many ask at once", async () => {
  expect(new Set(await Promise.all([1, 2, 3, 4].map(() => newRun("same")))).size).toBe(1);
});

describe("a lease", () => {
  it("goes to one of the workers that race for it", async () => {
    const id = await newRun();
    const leases = (await Promise.all([1, 2, 3, 4].map(() => Lease.take(journal, id, "due")))).filter(Boolean);
    expect(leases).toHaveLength(1);
    expect(await isDue(id)).toBe(false);
    await leases[0].release(null);
  });

  it("fences out a frozen worker that wakes after another took over", async () => {
    const id = await newRun();
    const frozen = await Lease.take(journal, id, "due");
    await sql("UPDATE runs SET lease_expires_at = now() - interval '1 second' WHERE id = $1", id);
    const next = await Lease.take(journal, id, "due");

    frozen.record(note("stale"));
    await expect(frozen.commit()).rejects.toThrow(LeaseLost);
    await frozen.release(null);
    next.record(note("fresh"));
    await next.commit();
    await next.release(null);
    expect((await stored(id)).memories.map(({ text }) => text)).toEqual(["fresh"]);
  });

  it("is free as soon as its holder's connection is gone", async () => {
    const id = await newRun();
    const other = await openJournal(home.settings);
    const orphan = await Lease.take(other, id, "due");
    await sql("UPDATE runs SET lease_expires_at = now() + interval '1 day' WHERE id = $1", id);
    expect(await isDue(id)).toBe(false);
    await other.close();
    await until(() => isDue(id));
    await expect(orphan.release(null)).rejects.toThrow();
  });
});

describe("an approval", () => {
  async function held() {
    const runId = await newRun();
    const lease = await Lease.take(journal, runId, "due");
    const request = {
      kind: "call",
      risk: "reversible",
      expiresAt: "2999-01-01T00:00:00.000Z",
      id: `apr_${runId}`,
      callId: "c",
      tool: "run_command",
      args: { command: "a\0b" },
      rule: "r",
      reason: "r",
      digest: "d",
    };
    lease.record({ type: "approval.requested", request });
    await lease.commit();
    return {
      runId,
      lease,
      answer: (decision) => answerApprovals(journal, runId, [{ id: request.id, answer: { decision, by: REVIEWER } }]),
    };
  }

  it("takes one of two answers given at once, and tells the other why", async () => {
    const { lease, answer } = await held();
    const results = await Promise.allSettled([answer("approve"), answer("deny")]);
    expect(results.filter(({ status }) => status === "rejected").map(({ reason }) => reason.message)).toEqual([
      expect.stringMatching(/already (approved|denied) by Reviewer/),
    ]);
    await lease.release(null);
  });

  it("wakes a run that was answered just before it let go, and is consumed once", async () => {
    const { runId, lease, answer } = await held();
    await answer("approve");
    await lease.release(null);

    const next = await Lease.take(journal, runId, "due");
    await next.takeSignals();
    await next.commit();
    await next.release(null);
    expect((await stored(runId)).approvals[0].answer.decision).toBe("approve");
    expect(await isDue(runId)).toBe(false);
  });

  it("refuses an answer once its run has finished", async () => {
    const { lease, answer } = await held();
    lease.record({ type: "run.finished", verdict: "stopped", stop: null, tree: "", changes: [], patch: "" });
    await lease.commit();
    await lease.release(null);
    await expect(answer("approve")).rejects.toThrow("its run was cancelled or has finished");
  });
});
