import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { CALCULATOR, calculatorContract, call, finish, fix } from "./support/scripts";
import { git, newSite, until } from "./support/site";

describe.runIf(FULL)("the command line and separate workers", () => {
  let site, billing, source;
  beforeAll(async () => {
    site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
    await site.withReadyDatabase();
    billing = await startBilling();
    source = site.repository(CALCULATOR);
  });
  afterAll(async () => {
    billing.close();
    await site.remove();
  });

  const json = async (...args) => (await site.belay(...args, "--json")).json;
  const contract = (fields, turns = [fix, finish]) =>
    site.contract(
      calculatorContract(source, { acceptance: FILE_IS_THERE, agent: { model: site.replay(turns) }, ...fields }),
    );
  const raise = (kind, ...more) =>
    site.belay(
      "autonomy",
      "set",
      kind,
      "--level",
      "accept",
      "--any-contract",
      "--path",
      "src/**",
      "--tolerate",
      "scripted",
      ...more,
    );

  it("sees an acceptance through with no server, and audits it", async () => {
    expect((await raise("fixes", "--share", "100%")).stdout).toContain("The dial is set higher than that.");
    const { runId, receipt } = await json("run", contract({ kind: "fixes" }));
    expect(receipt.review.dial).toMatchObject({ kind: "fixes", tolerated: ["scripted"] });
    expect((await site.belay("autonomy", "why", runId)).stdout).toContain(
      "Version 1 of the dial for fixes accepted it.",
    );
    expect((await site.belay("autonomy", "reject", runId, "--reason", "No test.")).stdout).toContain(
      "People now review all",
    );
    expect((await site.belay("autonomy", "history")).stdout).toMatch(
      /fixes v2 +Review everything +Lowered by a rejected audit/,
    );
    expect((await site.belay("receipt", runId)).stdout).toContain("audited it and rejected it: No test.");
  });

  it.each(["before_accept", "in_transaction", "after_accept"])(
    "counts a run once after a kill at dial.%s",
    async (point) => {
      await raise(point, "--share", "100", "--audit", "100");
      const killed = await site.start(["run", contract({ kind: point })], { BELAY_CRASH_AT: `dial.${point}` }).ended;
      expect(killed.code).not.toBe(0);
      const [{ id }] = await json("runs");
      expect((await json("resume", id)).receipt.review.by).toBe("the autonomy dial");
      expect(await json("autonomy", "show", point)).toMatchObject({ eligible: 1, accepted: 1, openAudits: 1 });
    },
  );

  it("holds the share under three workers, two of which are killed while they accept", async () => {
    await raise("many", "--share", "30");
    await site.belay("stop");
    const file = contract({ kind: "many" });
    const ids = [];
    for (const _ of [1, 2])
      ids.push(...(await Promise.all([1, 2, 3, 4, 5].map(async () => (await json("run", file)).runId))));
    const workers = ["dial.in_transaction", "dial.after_accept"].map((point) =>
      site.start(["worker"], { BELAY_CRASH_AT: point }),
    );
    await site.belay("release");
    await Promise.race(workers.map(({ ended }) => ended));
    workers.push(site.start(["worker"]));
    const dial = await until(async () => {
      const now = await json("autonomy", "show", "many");
      return now.eligible === 10 && now;
    });
    await Promise.all(workers.map(({ stop }) => stop()));
    expect(dial.accepted).toBe(3);
    const accepted = (await json("runs")).filter(({ id, review }) => review && ids.includes(id)).map(({ id }) => id);
    expect(accepted).toHaveLength(3);
    expect(ids.filter((id) => git(source, "branch", "--list", `belay/${id}`)).toSorted()).toEqual(accepted.toSorted());
  });

  it("exits 3 under a pause and under the stop switch, and says how to lift each", async () => {
    const tools = [billing.sendInvoice({ risk: "reversible" })];
    expect((await site.belay("pause")).code).toBe(2);
    await site.belay("pause", "--all");
    await site.belay("stop", "--project", "Default");
    const paused = await site.belay(
      "run",
      contract({ tools }, [call("send_invoice", { ref: "cli" }), finish]),
      "--json",
    );
    expect(paused).toMatchObject({ code: 3, stderr: expect.stringContaining('"belay resume --all"') });
    await site.belay("resume", "--all");
    const { runId } = paused.json;
    expect(await site.belay("resume", runId)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("belay release --project Default"),
    });
    expect(billing.requestsFor("cli")).toEqual([]);
    expect(await json("release", "--project", "Default")).toEqual({ changed: true, runs: 1, holds: [] });
    expect((await site.belay("resume", runId)).code).toBe(0);
    expect(billing.requestsFor("cli")).toHaveLength(1);
  });
});
