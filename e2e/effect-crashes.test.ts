import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { connectAlone } from "@/cli/alone";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { selectSandbox } from "@/server/sandbox/select";
import { workSolo } from "@/workers/solo";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { call, CALCULATOR, calculatorContract, finish } from "./support/scripts";
import { newSite, until } from "./support/site";

const site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
let billing, source, api, engine;

beforeAll(async () => {
  await site.withReadyDatabase();
  billing = await startBilling();
  source = site.repository(CALCULATOR);
  await site.model(({ model, toolResults }) =>
    toolResults.length > 0 ? finish : call("send_invoice", { ref: model }),
  );
  const { api: own, settings, journal } = await connectAlone(readSettings(site.env));
  api = own;
  engine = { settings, journal, sandbox: await selectSandbox(settings) };
});
afterAll(async () => {
  billing.close();
  await engine.journal.close();
  await site.remove();
});

/** The model's name is the invoice's `ref`. */
function contractFor(ref, behaviour) {
  const tools = [
    billing.sendInvoice({ confirm: billing.confirm, undo: billing.undo, ...behaviour }),
    billing.voidInvoice,
  ];
  return calculatorContract(source, { tools, acceptance: FILE_IS_THERE, agent: { model: `anthropic/${ref}` } });
}

/** The steps before and after a kill are taken in this process, which is quicker than a new one. */
async function workOn(runId) {
  const stop = new AbortController();
  const working = workSolo(engine, runId, stop.signal);
  const view = await until(async () => {
    const now = await api.runs.get.query({ runId });
    return ["waiting", "finished"].includes(now.status) && now;
  });
  stop.abort();
  await working;
  return view;
}

const TOOLS = {
  plain: () => ({}),
  idempotent: () => ({ idempotent: true }),
  // An effect counts as absent only after twice its timeout.
  reconciling: (point) => ({ reconcile: billing.reconcile, timeout: point === "after_intent" ? "1s" : "30s" }),
};

/** For each kill and each tool: what Belay then says of the effect, and how many requests the service has had. */
const KILLS = {
  after_intent: { plain: ["unknown", 0], idempotent: ["verified", 1], reconciling: ["failed", 0] },
  before_intent: { plain: ["verified", 1], idempotent: ["verified", 1], reconciling: ["verified", 1] },
  in_flight: { plain: ["unknown", 1], idempotent: ["verified", 2], reconciling: ["verified", 1] },
  after_send: { plain: ["unknown", 1], idempotent: ["verified", 2], reconciling: ["verified", 1] },
  after_executed: { plain: ["verified", 1], idempotent: ["verified", 1], reconciling: ["verified", 1] },
  after_confirm: { plain: ["verified", 1], idempotent: ["verified", 1], reconciling: ["verified", 1] },
};
const CASES = Object.entries(KILLS).flatMap(([point, ends]) =>
  Object.entries(ends)
    // The kinds of tool differ only where an answer is lost.
    .filter(([tool]) => FULL || tool === "plain" || point === "after_send")
    .map(([tool, end]) => [point, tool, ...end]),
);

describe.concurrent("a killed worker", () => {
  it.each(CASES)(
    "at %s leaves the %s tool's effect %s, with a request count of %i",
    async (point, tool, state, requests) => {
      const ref = `${point}-${tool}`;
      const { runId } = await api.runs.start.mutate({ contract: stringify(contractFor(ref, TOOLS[tool](point))) });
      const [{ id }] = (await workOn(runId)).pendingApprovals;
      expect(billing.requestsFor(ref)).toEqual([]);
      await api.approvals.decide.mutate({ id, decision: "approve" });

      const worker = site.start(["resume", runId, "--json"], { BELAY_CRASH_AT: `effect.${point}` });
      if (point === "in_flight") billing.onInvoice(ref, () => worker.stop("SIGKILL"));
      expect((await worker.ended).code).toBeNull();

      const view = await workOn(runId);
      const { items } = await api.effects.list.query({ runId });
      expect(items).toMatchObject([{ state, approvedBy: expect.any(String) }]);
      expect(view).toMatchObject({ status: state === "unknown" ? "waiting" : "finished", pendingApprovals: [] });
      expect(billing.requestsFor(ref).map(({ key }) => key)).toEqual(Array(requests).fill(items[0].id));
      expect(billing.invoicesFor(ref)).toHaveLength(Math.min(requests, 1));
    },
  );

  it.runIf(FULL)(
    "leaves a person at the command line able to settle the effect, finish the run and roll it back",
    async () => {
      const approve = ({ pendingApprovals: [{ id }] }) => api.approvals.decide.mutate({ id, decision: "approve" });
      const { runId } = await api.runs.start.mutate({ contract: stringify(contractFor("cli", {})) });
      await approve(await workOn(runId));
      await site.start(["resume", runId], { BELAY_CRASH_AT: "effect.after_send" }).ended;
      const [{ id: invoiceId, key }] = billing.invoicesFor("cli");

      const waiting = await site.belay("resume", runId);
      expect(waiting).toMatchObject({ code: 3, stdout: expect.stringContaining(`belay settle ${key} --happened`) });
      expect((await site.belay("effects")).stdout).toMatch(new RegExp(`${key} +unknown`));
      const answer = ["settle", key, "--reason", "It is in the ledger."];
      expect(await site.belay(...answer)).toMatchObject({ code: 2, stderr: expect.stringContaining("Give one of") });
      expect((await site.belay(...answer, "--happened", "--result", JSON.stringify({ id: invoiceId }))).code).toBe(0);
      expect(await site.belay(...answer, "--not-happened")).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("already said"),
      });
      expect((await workOn(runId)).verdict).toBe("verified");

      const held = await site.belay("rollback", runId, "--json");
      expect(held.code).toBe(3);
      await approve(held.json);
      expect(await site.belay("rollback", runId)).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("## EFFECTS"),
      });
      expect(billing.voided).toEqual(["cli"]);
      expect(billing.requestsFor("cli")).toHaveLength(1);
    },
  );
});
