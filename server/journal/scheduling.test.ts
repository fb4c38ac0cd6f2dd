import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { ensureHomeOrganisation, operator } from "@/server/auth/caller";
import { createProject } from "@/server/auth/projects";
import { temporaryHome } from "@/server/database/testing/servers";
import { until } from "@/server/machine/testing/processes";
import { factsOf, REVIEWER } from "@/server/run/testing/runs";
import { cancelRun } from "./cancel";
import { holdUnderCaps } from "./caps";
import { messageRun, unpauseRun } from "./control";
import { createRun } from "./create";
import { dueRuns } from "./due";
import { openJournal } from "./journal";
import { Lease } from "./lease";
import { projectViews, setLimits } from "./project-limits";

const home = temporaryHome();
const held = [];
let journal, other;
let made = 0;
beforeAll(async () => {
  journal = await openJournal(home.settings);
  other = await openJournal(home.settings);
  await ensureHomeOrganisation(journal.database);
});
afterEach(async () => {
  for (const lease of held.splice(0)) await lease.release(null);
  await sql("UPDATE runs SET due_at = NULL");
});
afterAll(async () => {
  await other.close();
  await journal.close();
  home.remove();
});

const sql = (text, ...values) => journal.database.pool.query(text, values);
const dueIds = async (most?) => (await dueRuns(journal, undefined, most)).map(({ id }) => id);

async function projectWith(count, limits = {}) {
  const projectId = await createProject(journal.database, operator(), `project-${++made}`);
  await setLimits(journal, projectId, limits, REVIEWER);
  const run = { organisationId: "org_default", projectId, contractText: "x", facts: factsOf() };
  const ids = [];
  while (ids.length < count) ids.push(await createRun(journal, run));
  return ids;
}

async function take(id, by = journal) {
  const lease = await Lease.take(by, id, "due");
  if (lease) held.push(lease);
  return lease;
}

it("gives racing workers no more leases than the project's limit", async () => {
  const ids = await projectWith(10, { concurrency: 3 });
  await Promise.all(ids.map((id, index) => take(id, index % 2 ? journal : other)));
  expect(held).toHaveLength(3);
  expect(await dueIds()).toEqual([]);
  await held.pop().release(null);
  expect(await dueIds()).toHaveLength(1);
});

it("does not count the lease of a dead worker", async () => {
  const [first, second] = await projectWith(2, { concurrency: 1 });
  const doomed = await openJournal(home.settings);
  const lease = await Lease.take(doomed, first, "due");
  expect(await take(second)).toBeUndefined();
  await doomed.presence.close();
  await until(() => take(second));
  await lease.release(null);
  await doomed.close();
});

it("lets a cancel and news for a finished run pass a full project", async () => {
  const [running, plain, cancelled, finished] = await projectWith(4, { concurrency: 1 });
  await take(running);
  await cancelRun(journal, cancelled, REVIEWER, undefined);
  await sql("UPDATE runs SET status = 'finished' WHERE id = $1", finished);
  await sql("INSERT INTO signals (id, run_id, body) VALUES ('news', $1, '{}')", finished);
  expect((await dueIds()).toSorted()).toEqual([cancelled, finished].toSorted());
  expect([await take(plain), await take(cancelled), await take(finished)].map(Boolean)).toEqual([false, true, true]);
});

it("takes turns between projects, also with a single slot", async () => {
  const [many, few] = [await projectWith(5), await projectWith(2)];
  expect(await dueIds(4)).toEqual([many[0], few[0], many[1], few[1]]);
  const order = [];
  while (order.length < 5) {
    const [next] = await dueIds(1);
    await (await Lease.take(journal, next, "due")).release(null);
    order.push(next);
  }
  expect(order).toEqual([many[0], few[0], many[1], few[1], many[2]]);
});

it("lets racing workers reserve no more than the cap", async () => {
  const leases = await Promise.all((await projectWith(8, { dailyUsd: 3.5 })).map((id) => take(id)));
  const dollar = (left) => (left >= 1 ? { usd: 1 } : undefined);
  const outcomes = await Promise.all(
    leases.map((lease, index) => holdUnderCaps(index % 2 ? journal : other, lease, dollar)),
  );
  expect(outcomes.filter((outcome) => outcome.held)).toHaveLength(3);
  expect(outcomes.filter((outcome) => outcome.cap?.brief)).toHaveLength(5);
});

it("books a reservation that a stopped worker left open, once", async () => {
  const [id] = await projectWith(1);
  const first = await Lease.take(journal, id, "due");
  const todayUsd = async () => (await projectViews(journal, "org_default", first.run.projectId))[0].todayUsd;
  first.record({ type: "spend.reserved", usd: 2, model: "m", inputTokens: 1, preambleTokens: 1, outputTokens: 1 });
  await first.commit();
  await first.release(0);
  expect(await todayUsd()).toBe(2);
  const next = await take(id);
  next.record({ type: "run.leased", epoch: next.epoch });
  await next.commit();
  expect([next.run.cost.possibleUsd, await todayUsd()]).toEqual([2, 2]);
});

it("keeps the pause after a failure when the failed lease leaves a signal behind, and ends it for a new one", async () => {
  const [id] = await projectWith(1);
  const fail = async (meanwhile?) => {
    const lease = await Lease.take(journal, id, "due");
    await lease.takeSignals();
    lease.rollBack();
    await meanwhile?.();
    await lease.release(60_000);
  };
  await messageRun(journal, id, REVIEWER, "First.");
  await fail(() => messageRun(journal, id, REVIEWER, "Second."));
  expect(await dueIds()).toEqual([id]);
  await fail();
  expect(await dueIds()).toEqual([]);
});

it("lets a person end a model's back-off by resuming the run", async () => {
  const [id] = await projectWith(1);
  const lease = await Lease.take(journal, id, "due");
  const retryAt = new Date(Date.now() + 60_000).toISOString();
  lease.record({ type: "model.failed", failure: { kind: "rate_limit", message: "", retryable: true }, retryAt });
  lease.record({ type: "run.waiting", for: "retry", until: retryAt });
  await lease.commit();
  await lease.release(60_000);
  await unpauseRun(journal, id, REVIEWER);
  const next = await take(id);
  await next.takeSignals();
  expect(next.run.retryAt).toBeNull();
  await next.commit();
});
