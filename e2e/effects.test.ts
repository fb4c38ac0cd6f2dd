import { once } from "node:events";
import { createServer } from "node:http";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { requestHandler } from "@/server/api/http/handler";
import { appRouter } from "@/server/api/router";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { useEngine } from "./support/scenarios";
import { call, finish, together, write } from "./support/scripts";
import { until } from "./support/site";

const HOOK = `whsec_${Buffer.from("a signing secret for tests").toString("base64")}`;
const PLAIN_HOOK = "a plain secret, café";
const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1", BELAY_SECRET_HOOK: HOOK, BELAY_SECRET_PLAIN: PLAIN_HOOK });
let billing, door;

beforeAll(async () => {
  billing = await startBilling();
  // Belay's own gate, with no pages behind it.
  door = createServer();
  await once(door.listen(0, "127.0.0.1"), "listening");
  const publicUrl = (belay.settings.env.BELAY_PUBLIC_URL = `http://127.0.0.1:${door.address().port}`);
  door.on("request", requestHandler({ settings: belay.settings, journal: belay.journal, publicUrl }));
});
afterAll(() => {
  billing.close();
  door.close();
});

const invoice = (ref, more = {}) => call("send_invoice", { ref, ...more });
const view = (runId) => belay.api.runs.get.query({ runId });
const settled = (runId) =>
  until(async () => {
    const now = await view(runId);
    return ["waiting", "finished"].includes(now.status) && now;
  });
const effectsOf = async ({ runId }) => (await belay.api.effects.list.query({ runId })).items.toReversed();
const settle = (id, happened, more = {}) =>
  belay.api.effects.settle.mutate({ id, happened, reason: "I looked.", ...more });
const risksOf = ({ receipt }) => receipt.risks.map(({ text }) => text).join("\n");

async function answerAll(runId, decision = "approve") {
  const now = await settled(runId);
  for (const { id } of now.pendingApprovals) await belay.api.approvals.decide.mutate({ id, decision, reason: "So." });
  return now;
}

/** Approves everything, as a careless program would, until the run finishes or waits for something else. */
async function approveToEnd(runId) {
  for (;;) {
    const now = await answerAll(runId);
    if (now.pendingApprovals.length === 0) return now;
  }
}

function start(script, behaviour = {}, fields = {}) {
  const tools = [billing.sendInvoice(behaviour), billing.voidInvoice, billing.sendMail];
  return belay.start([...script, finish], { tools, acceptance: FILE_IS_THERE, ...fields });
}

async function run(script, behaviour?, fields?) {
  const scenario = await start(script, behaviour, fields);
  return { ...scenario, ...(await approveToEnd(scenario.runId)) };
}

describe.concurrent("an effect", () => {
  it("goes through each state once, under the key that the service saw", async () => {
    const result = await run([invoice("plain"), invoice("refused", { answer: 400 })]);
    expect(result.verdict).toBe("verified");
    expect(result).not.toHaveProperty("unknownEffects");
    const [sent, refused] = await effectsOf(result);
    const { history, key, action } = await belay.api.effects.get.query({ id: sent.id });
    expect(history.map(({ state }) => state)).toEqual(["prepared", "validated", "approved", "executed", "verified"]);
    expect(billing.requestsFor("plain")).toMatchObject([{ key }]);
    expect(action).toMatch(/^POST .*\/invoices$/);
    expect(refused.state).toBe("failed");
    expect(receiptMarkdown(result.receipt)).toMatch(/## EFFECTS\n\n- send_invoice `{"ref":"plain"}`: verified/);
    expect(risksOf(result)).toMatch(/did not take place/);
    expect(risksOf(result)).toMatch(/untrusted content.*send_invoice/);
    expect(risksOf(result)).not.toContain("No file changed");
  });

  it("is polled after a 202, holding no worker, until it is confirmed or has failed", async () => {
    const script = [invoice("polled", { answer: 202 }), invoice("bounced", { ends: "bounced" })];
    const result = await run(script, { confirm: billing.confirm });
    expect(result.receipt.effects.map(({ state }) => state)).toEqual(["verified", "failed"]);
    const { history, lookUps } = await belay.api.effects.get.query({ id: result.receipt.effects[0].id });
    expect(lookUps).toEqual([billing.confirm.url.replace("${result.id}", billing.invoicesFor("polled")[0].id)]);
    expect(history.slice(-3)).toMatchObject([
      { state: "executed" },
      { state: "waiting", times: 2 },
      { state: "verified" },
    ]);
    expect((await result.events("run.waiting")).filter((event) => event.for === "confirmation")).toHaveLength(2);
    expect(billing.requestsFor("polled")).toHaveLength(1);
  });

  it("is never verified by a 202 alone, until a person's word issues a new signed receipt", async () => {
    const result = await run([invoice("accepted", { answer: 202 })]);
    const { runId, receipt } = result;
    const [{ id }] = result.unknownEffects;
    expect(result.verdict).toBe("unverified");
    expect(receipt.notVerified).toEqual([
      { name: `send_invoice (${id})`, reason: expect.stringContaining("never confirmed") },
    ]);
    await belay.api.receipts.envelope.query({ runId });

    await belay.api.runs.accept.mutate({ runId });
    expect(await settle(id, true)).toMatchObject({ state: "verified", verdict: "verified" });
    const { payload } = await belay.api.receipts.envelope.query({ runId });
    const { predicate } = JSON.parse(Buffer.from(payload, "base64").toString());
    expect(predicate).toMatchObject({ verdict: "verified", notVerified: [], supersedes: receipt.journalHead });
    const now = await view(runId);
    expect(risksOf(now)).toContain("rests on the word of");
    expect(now.receipt.review).toMatchObject({ decision: "accepted" });
    expect(await belay.journal.database.prisma.signal.count({ where: { runId } })).toBe(0);
  });

  it.runIf(FULL)("is left unconfirmed when its time to be confirmed runs out", async () => {
    const result = await run([invoice("slow", { ends: "queued" })], { confirm: { ...billing.confirm, within: "1s" } });
    expect(result).toMatchObject({ verdict: "unverified", unknownEffects: [{ standing: "unconfirmed" }] });
  });

  it("holds the run after silence, for one answer that no approval can give", async () => {
    const result = await run([invoice("silent", { answer: "silence" })], { timeout: "1s" });
    expect(result).toMatchObject({ status: "waiting", pendingApprovals: [], unknownEffects: [{ state: "unknown" }] });
    const [{ id }] = result.unknownEffects;
    expect((await belay.api.effects.list.query()).items.map((each) => each.id)).toContain(id);
    await expect(belay.api.approvals.decide.mutate({ id, decision: "approve" })).rejects.toThrow("no approval");

    const answers = await Promise.allSettled([settle(id, true), settle(id, true)]);
    expect(answers.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining("already said")]);
    expect((await result.settled()).verdict).toBe("verified");
    expect(result.requests().at(-1).toolResults[0]).toContain("says that it took place. I looked.");
    expect(billing.requestsFor("silent")).toHaveLength(1);
    expect((await belay.api.effects.list.query()).items.map((each) => each.id)).not.toContain(id);
  });

  it("lets the agent go on after a 500, and warns whoever is asked to approve a repeat", async () => {
    const result = await start([invoice("broken", { answer: 500 }), invoice("broken", { answer: 500 })]);
    await answerAll(result.runId);
    const { pendingApprovals } = await answerAll(result.runId, "deny");
    expect(pendingApprovals[0].reason).toContain("This could do it twice");
    expect(await result.settled()).toMatchObject({ verdict: "unverified", unknownEffects: [{ state: "unknown" }] });
    expect(result.requests()[1].toolResults[0]).toContain("Do not send it again");
    expect(billing.requestsFor("broken")).toHaveLength(1);
  });

  it.each([
    ["sent again with its key", () => ({ idempotent: true }), 2],
    ["looked up", () => ({ reconcile: billing.reconcile }), 1],
  ])("is %s after a 500, when the tool allows it", async (ref, behaviour, sends) => {
    const result = await run([invoice(ref, { answer: 500 })], behaviour());
    expect(result).toMatchObject({ verdict: "verified", receipt: { effects: [{ state: "verified", sends }] } });
    expect(billing.requestsFor(ref).map(({ key }) => key)).toEqual(Array(sends).fill(result.receipt.effects[0].id));
    expect(billing.invoicesFor(ref)).toHaveLength(1);
  });

  it("is unknown when its run is cancelled in mid-send, and cannot be settled before that", async () => {
    const result = await start([together(invoice("cancelled", { answer: "silence" }), invoice("never"))]);
    const { runId } = result;
    await answerAll(runId);
    const [{ key }] = await until(
      () => billing.requestsFor("cancelled").length > 0 && billing.requestsFor("cancelled"),
    );
    await expect(settle(key, false)).rejects.toThrow("still finding out");
    await belay.api.runs.cancel.mutate({ runId });
    expect(await result.settled()).toMatchObject({
      verdict: "stopped",
      unknownEffects: [{ id: key, state: "unknown" }],
    });
    expect(billing.requestsFor("never")).toEqual([]);
    await expect(settle(key, false, { result: {} })).rejects.toThrow("Only an effect that happened");
    await expect(settle(key, true, { result: "x".repeat(70_000) })).rejects.toThrow("at most 64 KiB");
    expect(await settle(key, false)).toMatchObject({ state: "failed", verdict: "stopped" });
  });

  it("is named to a later attempt", async () => {
    const result = await run(
      [invoice("first try"), finish, write("done.txt", "Sent.")],
      {},
      { acceptance: [{ file: "done.txt" }] },
    );
    expect(result.receipt.attempts).toBe(2);
    expect(result.requests()[2].text).toMatch(/must not be sent again[^#]*first try/);
  });

  it("does not exist for another organisation", async () => {
    const { runId, unknownEffects } = await run([invoice("private", { answer: 500 })]);
    const [{ id }] = unknownEffects;
    const caller = { organisationId: "org_other", role: "owner", actor: { kind: "token", id: "tok_1", name: "Other" } };
    const { effects } = appRouter.createCaller({ settings: belay.settings, journal: belay.journal, caller });
    expect((await effects.list()).items).toEqual([]);
    const tries = [
      effects.get({ id }),
      effects.settle({ id, happened: true, reason: "So." }),
      effects.list({ runId }),
      effects.rollbackPlan({ runId }),
      effects.rollback({ runId }),
    ];
    expect((await Promise.allSettled(tries)).map(({ reason }) => reason?.code)).toEqual(Array(5).fill("NOT_FOUND"));
  });
});

describe.concurrent("a callback", () => {
  const confirm = { callback: "HOOK", until: "body.status == 'sent'", failed: "body.status == 'bounced'" };

  async function callBack(url, id, data, { signer = new Webhook(HOOK), at = new Date() } = {}) {
    const body = JSON.stringify(data);
    const timestamp = String(Math.floor(at.getTime() / 1000));
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": signer.sign(id, at, body),
    };
    const response = await fetch(url, { method: "POST", headers, body });
    return { status: response.status, ...(await response.json()) };
  }

  async function awaiting(ref, terms = confirm) {
    const scenario = await start([invoice(ref, { answer: 202 })], { confirm: terms });
    await answerAll(scenario.runId);
    await until(async () => (await scenario.events("effect.deferred")).length > 0);
    return { ...scenario, ...billing.requestsFor(ref)[0] };
  }

  it("confirms an effect only when it is signed, fresh and about that effect", async () => {
    const [one, other] = await Promise.all([awaiting("one"), awaiting("other")]);
    const { callbackUrl: url, key, runId } = one;
    const sent = { status: "sent" };
    await until(
      async () => (await belay.journal.database.prisma.run.findUnique({ where: { id: runId } })).leaseHolder === null,
    );

    const stranger = await callBack(url, key, sent, { signer: new Webhook("b3RoZXI=") });
    expect(stranger.status).toBe(401);
    expect(await callBack(url.replace(key, "eff_none"), key, sent)).toEqual(stranger);
    expect(await callBack(url, key, sent, { at: new Date(Date.now() - 600_000) })).toEqual(stranger);
    expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(401);
    expect((await fetch(url)).status).toBe(405);
    expect((await callBack(url, key, { ...sent, pad: "x".repeat(257 * 1024) })).status).toBe(413);
    expect((await callBack(url, "msg_1", sent)).status).toBe(422);
    expect((await callBack(url, other.key, { ...sent, key })).status).toBe(422);
    expect((await callBack(url, "msg_1", { ...sent, key: other.key, note: key })).status).toBe(422);
    expect((await callBack(url, key, { status: "queued" })).status).toBe(202);
    expect(await effectsOf(one)).toMatchObject([{ standing: "executed" }]);

    expect((await callBack(url, "msg_1", { ...sent, key })).status).toBe(200);
    const { receipt } = await one.settled();
    expect(receipt.verdict).toBe("verified");
    expect((await callBack(url, key, { status: "bounced" })).status).toBe(200);
    expect((await view(runId)).receipt).toEqual(receipt);

    await callBack(other.callbackUrl, other.key, { status: "bounced" });
    expect((await other.settled()).receipt.effects).toMatchObject([{ state: "failed" }]);
  });

  it.runIf(FULL)("may come before the service has answered the call, signed with a plain secret", async () => {
    const signer = new Webhook(Buffer.from(PLAIN_HOOK), { format: "raw" });
    billing.onInvoice("early", ({ callbackUrl, key }) => callBack(callbackUrl, key, {}, { signer }));
    const result = await run([invoice("early", { answer: 202 })], {
      confirm: { callback: "PLAIN", within: "1h" },
      undo: billing.undo,
    });
    expect(result.verdict).toBe("verified");
    const { calls } = await belay.api.effects.rollbackPlan.query({ runId: result.runId });
    expect(calls).toMatchObject([{ args: { id: billing.invoicesFor("early")[0].id } }]);
  });

  it("issues a new receipt when it comes after the finish", async () => {
    const late = await run([invoice("late", { answer: 202 })], { confirm: { ...confirm, within: "1s" } });
    expect(late.verdict).toBe("unverified");
    const [{ callbackUrl, key }] = billing.requestsFor("late");
    await callBack(callbackUrl, key, { status: "sent" });
    expect((await view(late.runId)).receipt).toMatchObject({
      verdict: "verified",
      supersedes: late.receipt.journalHead,
    });
  });
});

describe.concurrent("a rollback", () => {
  const rollBack = ({ runId }) => belay.api.effects.rollback.mutate({ runId });
  const plan = ({ runId }) => belay.api.effects.rollbackPlan.query({ runId });
  const voided = (prefix) => billing.voided.filter((ref) => ref.startsWith(prefix));

  it("undoes effects latest first, each with an approval, however often it is asked for", async () => {
    const parent = await run([invoice("a1"), invoice("a2")], { undo: billing.undo }, { workspace: { setup: "true" } });
    const [{ runId }, twin] = await Promise.all([rollBack(parent), rollBack(parent)]);
    expect(twin.runId).toBe(runId);
    expect((await settled(runId)).pendingApprovals).toMatchObject([{ rule: "rollback" }, { rule: "rollback" }]);
    expect(await rollBack(parent)).toEqual({ runId, created: false });
    expect(voided("a")).toEqual([]);

    const { receipt } = await approveToEnd(runId);
    expect(voided("a")).toEqual(["a2", "a1"]);
    expect(receipt).toMatchObject({
      verdict: "verified",
      rollbackOf: parent.runId,
      model: null,
      attested: null,
      notVerified: [],
      risks: [],
    });
    await expect(rollBack(parent)).rejects.toThrow("no effect left");
    await expect(rollBack({ runId })).rejects.toThrow("itself a rollback");
    await expect(belay.api.runs.accept.mutate({ runId })).rejects.toThrow("takes no review");
    expect((await belay.api.receipts.envelope.query({ runId })).signatures).toHaveLength(1);
    expect((await belay.api.runs.list.query({ awaitingReview: true })).items.map(({ id }) => id)).not.toContain(runId);
    expect((await belay.api.metrics.summary.query()).rollbacks).toBeGreaterThan(0);
  });

  it.runIf(FULL)("names what it cannot undo, and a later one covers only what is left", async () => {
    const script = together(
      invoice("b1", { voidAnswer: 500 }),
      invoice("b2"),
      invoice("b3", { answer: 500 }),
      call("send_mail", { ref: "b4" }),
    );
    const parent = await start([script], { undo: billing.undo });
    await expect(rollBack(parent)).rejects.toThrow("has not finished");
    const [b1, b2, b3, mail] = (await approveToEnd(parent.runId)).receipt.effects;
    expect((await plan(parent)).cannotUndo).toMatchObject([
      { effectId: mail.id, reason: "send_mail declares no undo." },
      { effectId: b3.id, reason: expect.stringContaining("Settle it first") },
    ]);

    const first = await rollBack(parent);
    const [undoB2] = (await settled(first.runId)).pendingApprovals;
    await belay.api.approvals.decide.mutate({ id: undoB2.id, decision: "deny", reason: "Not yet." });
    const { verdict, receipt, unknownEffects } = await approveToEnd(first.runId);
    expect(verdict).toBe("unverified");
    expect(receipt.notVerified.map(({ name }) => /eff_\w+/.exec(name)[0])).toEqual([b2.id, b1.id, mail.id, b3.id]);

    await settle(b3.id, true);
    const left = await plan(parent);
    expect(left.calls.map(({ id }) => id)).toEqual([b2.id]);
    expect(left.cannotUndo.slice(1).map(({ reason }) => reason)).toEqual([
      expect.stringContaining("result.id"),
      expect.stringContaining("Its undo"),
    ]);
    await settle(unknownEffects[0].id, true);
    await approveToEnd((await rollBack(parent)).runId);
    expect(voided("b")).toEqual(["b1", "b2"]);
    expect((await plan(parent)).undone).toHaveLength(2);
  });
});
