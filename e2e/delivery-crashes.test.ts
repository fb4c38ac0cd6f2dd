import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { openStill } from "./support/killed-delivery";
import { finish, write } from "./support/scripts";
import { git, until } from "./support/site";

let still;
beforeAll(async () => {
  still = await openStill();
});
afterAll(() => still.close());

const work = () => ({
  objective: "One more order.",
  acceptance: [{ file: "orders/second.txt" }],
  agent: { model: still.site.replay([write("orders/second.txt", "tea\n"), finish]) },
});
const contract = (forge) => ({ ...work(), workspace: { source: forge.url }, deliver: "pull_request" });
const sent = (forge, pattern) => forge.requests.filter(({ call }) => pattern.test(call)).length;

it.each(["after_open", ...(FULL ? ["after_intent:1", "after_push", "after_describe", "after_intent:2"] : [])])(
  "opens exactly one pull request after a kill at %s",
  async (point) => {
    const { forge, runId, rested } = await still.start(contract);
    expect(await still.killed(point, "resume", runId)).toBeNull();
    expect(await rested()).toMatchObject({ state: "open", number: 1, waitsFor: "acceptance" });
    expect([sent(forge, /POST .*\/pulls$/), sent(forge, /POST .*receive-pack/)]).toEqual([1, 1]);
  },
);

describe.runIf(FULL)("after a kill", () => {
  it.each(["after_verifiers", "after_push", "after_intent:2", "after_merge"])(
    "at %s, it merges once",
    async (point) => {
      const { forge, runId, rested } = await still.start(contract);
      await rested();
      forge.commit({ "README.md": "# The shop\n" });
      expect(await still.killed(point, "accept", runId)).toBeNull();
      if (point === "after_merge") forge.commit({ "later.txt": "later\n" });
      const { state, detail, verifications } = await rested();
      expect([state, detail, verifications.length]).toEqual(["merged", expect.stringMatching(/^Merged as/), 1]);
      expect(forge.git("log", "--format=%s", "main").match(/One more order/g)).toHaveLength(1);
      expect(forge.pulls()).toMatchObject([{ state: "merged" }]);
      const again = await still.journal.database.prisma.run.count({ where: { idempotencyKey: { contains: runId } } });
      expect(again).toBe(1);
    },
  );

  it("at after_close, it still says who rejected the run", async () => {
    const { runId, rested } = await still.start(contract);
    await rested();
    expect(await still.killed("after_close", "reject", runId, "--reason", "No.")).toBeNull();
    expect(await rested()).toMatchObject({ state: "closed", detail: expect.stringMatching(/rejected run_\w+: No.$/) });
  });

  it("at after_follow_up, review comments have started one follow-up", async () => {
    const { forge, runId, rested } = await still.start(contract);
    const { id } = await rested();
    forge.review(1, { body: "Look again." });
    expect(await still.killed("after_follow_up", "delivery", "retry", id)).toBeNull();
    expect(await rested()).toMatchObject({ state: "open", followUps: [expect.any(String)] });
    expect(await still.journal.database.prisma.run.count({ where: { forkOf: runId } })).toBe(1);
  });

  it("at after_branch, the source has one branch", async () => {
    const source = still.site.repository({ "README.md": "Hello\n" });
    const { runId, rested } = await still.start(() => ({ ...work(), workspace: { source }, deliver: "branch" }));
    expect(await still.killed("after_branch", "resume", runId)).toBeNull();
    expect((await rested()).commit).toBe(git(source, "rev-parse", `belay/${runId}`));
  });

  it.each(["after_request", "after_post:1", "after_post:2", "before_answer"])(
    "at %s, a workflow has sent each thing once",
    async (point) => {
      const { forge, runId } = await still.start((site) => ({
        workflow: "order",
        workspace: { source: site.url },
        stages: {
          order: { contract: work() },
          offer: { deliver: { merge: false }, needs: ["order"] },
          report: { open_issue: {}, needs: ["offer"], with: { title: "'Ordered'" } },
          say: { comment: {}, needs: ["report"], with: { body: "'See the issue.'" } },
        },
      }));
      expect(await still.killed(point, "resume", runId)).toBeNull();
      expect((await still.site.belay("resume", runId, "--json")).json.verdict).toBe("verified");
      expect(
        [/\/pulls$/, /\/issues$/, /\/comments$/].map(({ source }) => sent(forge, new RegExp(`POST .*${source}`))),
      ).toEqual([1, 1, 1]);
    },
  );
});

it.runIf(FULL)("lets a frozen worker send nothing once another has taken over", async () => {
  const { forge, runId, rested, newest } = await still.start(contract);
  const freeze = { BELAY_CRASH_AT: "delivery.after_intent:2", BELAY_CRASH_WITH: "SIGSTOP" };
  const frozen = still.site.start(["resume", runId], freeze);
  await until(() => readFileSync(`/proc/${frozen.pid}/stat`, "utf8").includes(") T "), "the worker to freeze");
  await still.journal.database.pool.query("UPDATE deliveries SET lease_expires_at = now() WHERE run_id = $1", [runId]);
  await still.journal.database.pool.query(
    "UPDATE runs SET lease_expires_at = now() WHERE id = $1 AND lease_holder IS NOT NULL",
    [runId],
  );
  const { history } = await rested().finally(() => process.kill(frozen.pid, "SIGCONT"));
  expect((await frozen.ended).code).toBe(0);
  expect([sent(forge, /POST .*\/pulls$/), (await newest()).history]).toEqual([1, history]);
});

it.runIf(FULL)("sees a delivery through from the command line, with no server", async () => {
  const { site } = still;
  const { forge, runId } = await still.start(contract);
  const run = await site.belay("resume", runId);
  expect([run.code, run.stdout]).toEqual([0, expect.stringContaining("## DELIVERY")]);
  expect(run.stderr).toContain("Opened pull request 1.");
  expect((await site.belay("deliver", runId)).code).toBe(2);
  expect((await site.belay("accept", runId)).stderr).toContain("Merged as");
  expect(forge.file("orders/second.txt")).toBe("tea");

  const patch = await site.belay("deliver", runId, "--out", "order.patch", "--json");
  expect([patch.code, patch.json.state]).toEqual([0, "delivered"]);
  expect((await site.belay("delivery", "patch", patch.json.id)).stdout).toBe(
    readFileSync(join(site.folder, "order.patch"), "utf8"),
  );
  expect((await site.belay("deliveries", runId, "--json")).json.map(({ state }) => state)).toEqual([
    "delivered",
    "merged",
  ]);
  expect(await site.belay("delivery", "abandon", patch.json.id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has ended"),
  });
});

it.runIf(FULL)("puts a restored delivery to a person, and goes on with the same pull request", async () => {
  const { site } = still;
  const { forge, runId, rested } = await still.start(contract);
  const { id } = await rested();
  const copy = (...args) => site.start(args, { BELAY_HOME: join(site.folder, "copy") }).ended;
  expect((await site.belay("backup", "delivery.backup")).code).toBe(0);
  expect(await copy("restore", "delivery.backup")).toMatchObject({ code: 0 });
  expect((await copy("inbox", "--kind", "delivery", "--json")).json).toContainEqual(expect.objectContaining({ id }));
  expect((await copy("delivery", "retry", id, "--json")).json).toMatchObject({ state: "open", number: 1 });
  expect((await copy("receipt", runId, "--json")).json.deliveries).toMatchObject([{ state: "open" }]);
  expect(forge.pulls()).toHaveLength(1);
});
