import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apiAt } from "@/cli/connect";
import { FULL } from "@/server/machine/testing/full";
import { newSite, until } from "./support/site";
import { firingsOf, postSigned, settledFirings } from "./support/triggers";

describe.runIf(FULL)("triggers, with real processes", { timeout: 600_000 }, () => {
  const site = newSite({ BELAY_LEASE_SECONDS: "3" });
  const PARAMETERS = { title: "text", tags: { type: "list", default: [] } };
  let server, api, hook;
  beforeAll(site.withReadyDatabase);
  afterAll(() => site.remove());

  const runsOf = async () => (await api.runs.list.query({})).items;
  async function serve(env = {}) {
    server = site.start(["up", "--port", "0", "--no-worker"], env);
    const [, url] = await server.printed(/running at (\S+)\n/);
    api = apiAt(url, (await site.belay("token", "create", "tests")).stdout.trim());
    hook.url = `${url}/api/hooks/${hook.id}`;
  }

  it("gives an outside agent the values of --param, as marked data", async () => {
    const command = 'cat > brief.md; cp "$BELAY_FILES/parameters.json" .';
    const fields = { objective: "Keep the brief.", parameters: PARAMETERS, agent: { command } };
    const file = site.contract({ ...fields, acceptance: [{ run: "grep -A1 'parameter title' brief.md | grep a=b" }] });
    const missing = await site.belay("run", file, "--param", "titel=a");
    expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining('Did you mean "title"?')]);
    const given = ["title=a=b `id`", "tags=x", "tags=y"].flatMap((pair) => ["--param", pair]);
    const { code, stdout, stderr } = await site.belay("run", file, ...given);
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining("- title: `` a=b `id` ``\n- tags: `x, y`")]);
  });

  it("saves and fires one with no server running", async () => {
    const contract = site.contract({
      name: "idle",
      objective: "Wait.",
      parameters: PARAMETERS,
      agent: { remote: true },
    });
    await site.belay("contracts", "save", contract);
    const bad = await site.belay("trigger", "save", site.contract("name: a\ncontract: idle\non:\n  cron: 0 0 * *\n"));
    expect([bad.code, bad.stderr]).toEqual([2, expect.stringMatching(/\.yaml:4:9 on.cron: /)]);
    hook = (await site.belay("trigger", "save", site.contract("name: hook\ncontract: idle\non: webhook\n"), "--json"))
      .json;
    const fired = await site.belay("trigger", "fire", "hook", "--param", "title=Now");
    expect([fired.code, fired.stdout], fired.stderr).toEqual([0, expect.stringMatching(/^Started run_/)]);
    expect((await site.belay("trigger", "history")).stdout).toMatch(/hook .* started +fired by hand +run_/);
  });

  it("starts one run when the server dies before its answer, and workers before and after the start", async () => {
    await serve({ BELAY_CRASH_AT: "firing.before_answer" });
    const before = (await runsOf()).length;
    const post = () => postSigned(hook.url, hook.secret, { title: "Once" }, { id: "msg_1" });
    await expect(post()).rejects.toThrow("fetch failed");
    await server.ended;
    await serve();
    expect(await post()).toMatchObject({ status: 200, firings: [{ isNew: false }] });

    for (const point of ["firing.after_claim", "firing.before_record"]) {
      expect((await site.start(["worker"], { BELAY_CRASH_AT: point }).ended).code, point).toBeNull();
    }
    expect((await firingsOf(api, "hook"))[1].status).toBe("waiting");
    for (let workers = 0; workers < 3; workers++) site.start(["worker"]);
    const [, { runId }] = await settledFirings(api, "hook", 2);
    expect((await runsOf()).slice(0, -before)).toMatchObject([{ id: runId }]);
  });

  it("fires a tick once among three workers", async () => {
    const text = 'name: minutely\ncontract: idle\non: { cron: "* * * * *" }\nparameters: { title: Tick }\n';
    const { nextFirings } = await api.triggers.save.mutate({ trigger: text });
    await until(async () => (await firingsOf(api, "minutely")).length > 0);
    const [{ id, status }, ...others] = await settledFirings(api, "minutely", 1);
    expect([status, others]).toEqual(["started", []]);
    expect((await api.firings.get.query({ id })).event).toEqual({ time: nextFirings[0] });
  });
});
