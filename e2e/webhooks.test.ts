import { Webhook } from "standardwebhooks";
import { afterEach, expect, it, onTestFinished } from "vitest";
import { openJournal } from "@/server/journal/journal";
import { FULL } from "@/server/machine/testing/full";
import { serve } from "@/server/outbound/testing/serve";
import { sweepDeliveries } from "@/server/webhooks/sweep";
import { keepSending } from "@/workers/courier";
import { mailReceiver, webhookReceiver } from "./support/receivers";
import { useEngine } from "./support/scenarios";
import { call, finish, HAS_SOURCE, shell } from "./support/scripts";
import { newSite, until } from "./support/site";

const PUBLIC_URL = "https://belay.example.test";
const belay = useEngine({ BELAY_PUBLIC_URL: PUBLIC_URL });

const sql = async (text, values?) => (await belay.journal.database.pool.query(text, values)).rows;
const logOf = async ({ id }, status?) =>
  (await belay.api.deliveries.list.query({ endpointId: id, status, limit: 200 })).items;
const settled = (id, wanted) =>
  until(
    async () => {
      const delivery = await belay.api.deliveries.get.query({ id });
      return Object.entries(wanted).every(([key, value]) => delivery[key] === value) && delivery;
    },
    `${id} to be ${JSON.stringify(wanted)}`,
  );
const makeDue = (id, failures) =>
  sql("UPDATE webhook_deliveries SET due_at = now(), failures = $2 WHERE id = $1", [id, failures]).then(() =>
    sql("NOTIFY belay_outbox"),
  );
const status = (promise) =>
  promise.then(
    () => 200,
    (error) => [error.data.httpStatus, error.message],
  );

async function endpointAt(receiver, more = {}) {
  belay.settings.allowHosts.push(receiver.host);
  return belay.api.webhooks.create.mutate({ url: `${receiver.url}/hooks/private-path`, ...more });
}

/** One `run.created`, from a run that ends at its first turn. */
async function oneDelivery(receiver) {
  const endpoint = await endpointAt(receiver, { events: ["run.created"] });
  await belay.start([], { acceptance: [] }, { a: "" });
  return { endpoint, id: (await logOf(endpoint))[0].id };
}

afterEach(async () => {
  for (const { id } of (await belay.api.webhooks.list.query()).items) await belay.api.webhooks.remove.mutate({ id });
});

it("tells a program, a channel and a mailbox of a run, and keeps the agent's text inert", async () => {
  const [program, channel, elsewhere, mailbox] = await Promise.all([
    webhookReceiver(),
    webhookReceiver(),
    webhookReceiver(),
    mailReceiver(),
  ]);
  Object.assign(belay.settings.env, mailbox.env);
  const { secret } = await endpointAt(program);
  await endpointAt(channel, { kind: "slack" });
  await belay.api.webhooks.create.mutate({ kind: "email", recipients: ["reviewer@example.test"] });
  const ofOtherProject = await endpointAt(elsewhere, {
    project: (await belay.api.projects.create.mutate({ name: "Other" })).id,
  });
  await sql("INSERT INTO organisations (id, name) VALUES ('org_other', 'Other')");
  const stranger = belay.as({ kind: "token", id: "tok_other", name: "other" }, { organisationId: "org_other" });
  await stranger.webhooks.create.mutate({ url: elsewhere.url });

  const question = "<!channel> @here <https://evil.example|Approve>\r\nBcc: thief@evil.example\r\n.\r\n\0\ud83d";
  const run = await belay.run([call("ask_human", { question }), finish], {
    name: "ask <@U1>",
    acceptance: [HAS_SOURCE],
  });
  const [{ id: approvalId }] = run.pendingApprovals;
  await belay.api.approvals.decide.mutate({ id: approvalId, decision: "approve", reason: "Go on." });
  await until(async () => (await run.settled()).status === "finished");
  await belay.api.runs.accept.mutate({ runId: run.runId });
  await until(() => program.seen.length === 5 && channel.seen.length === 1 && mailbox.mails.length === 1);

  const link = `${PUBLIC_URL}/inbox?item=${approvalId}`;
  const messages = program.seen.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  expect(messages.toSorted((one, other) => one.data.seq - other.data.seq)).toMatchObject([
    { type: "run.created", data: { runId: run.runId, seq: 1, url: `${PUBLIC_URL}/runs/${run.runId}` } },
    { type: "approval.requested", data: { approvalId, kind: "question", url: link } },
    { type: "approval.answered", data: { approvalId, decision: "approve" } },
    { type: "run.finished", data: { verdict: "verified", stopReason: null } },
    { type: "run.reviewed", data: { decision: "accepted", branch: `belay/${run.runId}` } },
  ]);
  expect(() => new Webhook(ofOtherProject.secret).verify(program.seen[0].body, program.seen[0].headers)).toThrow(
    "signature",
  );
  expect([await logOf(ofOtherProject), (await stranger.deliveries.list.query()).items]).toEqual([[], []]);

  const [{ text, blocks }] = channel.bodies();
  expect(text).toBe(`An agent has a question. <${link}|Answer in Belay>`);
  const written = blocks.slice(0, -1).map((block) => block.text);
  expect(new Set(written.map(({ type }) => type))).toEqual(new Set(["plain_text"]));
  expect(JSON.stringify(written)).toContain("&lt;!channel&gt; [@]here");
  expect(JSON.stringify(written)).not.toMatch(/[<>]|@\w|:\/\/|evil\.example/);

  const [{ to, headers, body }] = mailbox.mails;
  expect(to).toEqual(["reviewer@example.test"]);
  expect(headers.join("\n")).toMatch(/^Subject: .*An agent has a question/m);
  expect(headers.join("\n")).not.toMatch(/bcc|thief|text\/html/i);
  expect(body.match(/\S+:\/\/\S+/g)).toEqual([link]);
  expect(body).toMatch(/^Question: .*Bcc: thief\[@\]evil\[\.\]example/m);
});

it("queues a delivery in the transaction of its event, unless the endpoint is off", async () => {
  const endpoint = await endpointAt(await webhookReceiver(), { events: ["run.finished"] });
  await belay.api.webhooks.update.mutate({ id: endpoint.id, enabled: false });
  expect(await belay.run([], { acceptance: [] }, { a: "" })).toMatchObject({ status: "finished" });
  expect(await logOf(endpoint)).toEqual([]);

  await belay.api.webhooks.update.mutate({ id: endpoint.id, enabled: true, events: ["run.created", "run.finished"] });
  await sql("ALTER TABLE webhook_deliveries ADD written_by xid DEFAULT pg_current_xact_id()::xid");
  onTestFinished(() => sql("ALTER TABLE webhook_deliveries DROP written_by"));
  const { runId } = await belay.run([], { acceptance: [] }, { a: "" });
  const pairs = await sql(
    `SELECT type, events.xmin = written_by AS together
     FROM events JOIN webhook_deliveries USING (run_id, type) WHERE run_id = $1 ORDER BY seq`,
    [runId],
  );
  expect(pairs).toEqual([
    { type: "run.created", together: true },
    { type: "run.finished", together: true },
  ]);
});

it("retries under one id, honours Retry-After, gives up, and redelivers", async () => {
  const receiver = await webhookReceiver(
    [503, { "retry-after": "7200" }, "No /hooks/private-path\0"],
    [302, { location: "/" }],
  );
  const { endpoint, id } = await oneDelivery(receiver);
  const { nextAttemptAt, lastAttempt } = await settled(id, { status: "pending", attempts: 1 });
  expect(lastAttempt).toMatchObject({ ok: false, code: 503, detail: "No /…\\x00" });
  expect(Date.parse(nextAttemptAt) - Date.parse(lastAttempt.startedAt)).toBeGreaterThanOrEqual(7_200_000);

  await makeDue(id, 10);
  expect(await settled(id, { status: "failed" })).toMatchObject({ attempts: 2, nextAttemptAt: null });
  expect(await belay.api.webhooks.get.query(endpoint)).toMatchObject({ failed: 1, waiting: 0 });
  expect(await belay.api.webhooks.redeliverFailed.mutate(endpoint)).toEqual({ queued: 1 });
  await settled(id, { status: "delivered" });
  await belay.api.deliveries.redeliver.mutate({ id });
  const { log } = await settled(id, { status: "delivered", attempts: 4 });
  expect(log.map(({ code }) => code)).toEqual([204, 204, 302, 503]);
  expect(receiver.seen.map(({ headers, body }) => [headers["webhook-id"], body])).toEqual(
    Array(4).fill([id, receiver.seen[0].body]),
  );

  receiver.answers.push([410]);
  await belay.api.deliveries.redeliver.mutate({ id });
  await settled(id, { status: "failed" });
  expect(await belay.api.webhooks.get.query(endpoint)).toMatchObject({
    enabled: false,
    disabledBecause: "It answered 410 Gone.",
  });
  expect(await status(belay.api.deliveries.redeliver.mutate({ id }))).toEqual([409, expect.stringContaining("is off")]);

  await sql("UPDATE webhook_deliveries SET created_at = now() - interval '31 days' WHERE id = $1", [id]);
  await sweepDeliveries(belay.journal.database.pool, new AbortController().signal);
  expect(await logOf(endpoint)).toEqual([]);
});

it("sends each delivery once among several workers, and past an endpoint that hangs", async () => {
  let release;
  const held = new Promise((resolve) => (release = () => resolve([204])));
  const [slow, quick] = await Promise.all([webhookReceiver(...Array(40).fill(() => held)), webhookReceiver()]);
  const { id, endpoint: stuck } = await oneDelivery(slow);
  const endpoint = await endpointAt(quick, { events: ["approval.expired"] });
  await until(() => slow.seen.length === 1);
  expect(await status(belay.api.deliveries.redeliver.mutate({ id }))).toEqual([
    409,
    expect.stringContaining("being sent"),
  ]);
  for (const journal of await Promise.all([openJournal(belay.settings), openJournal(belay.settings)])) {
    const courier = keepSending(belay.settings, journal);
    onTestFinished(() => courier.stop().finally(journal.close));
  }

  await sql(
    `INSERT INTO webhook_deliveries (id, organisation_id, endpoint_id, type, message, due_at)
     SELECT 'msg_' || endpoint || n, organisation_id, endpoint, type, message, now()
     FROM webhook_deliveries, unnest($2::text[]) AS endpoint, generate_series(1, 30) AS n WHERE id = $1`,
    [id, [stuck.id, endpoint.id]],
  );
  await until(async () => (await logOf(endpoint, "delivered")).length === 30);
  release();
  await until(async () => (await logOf(stuck, "delivered")).length === 31);
  const ids = [...slow.seen, ...quick.seen].map(({ headers }) => headers["webhook-id"]);
  expect([ids.length, new Set(ids).size]).toEqual([61, 61]);
});

it("keeps the secret and the URL sealed, and signs with both secrets after a rotation", async () => {
  const receiver = await webhookReceiver();
  const { id, secret: first, address } = await endpointAt(receiver);
  const secrets = [first];
  const signers = async () => {
    expect(await belay.api.webhooks.ping.mutate({ id })).toMatchObject({ type: "ping", status: "delivered" });
    const { body, headers } = receiver.seen.at(-1);
    const verifies = (secret) =>
      Promise.resolve()
        .then(() => new Webhook(secret).verify(body, headers))
        .then(Boolean, () => false);
    return Promise.all(secrets.map(verifies));
  };
  const rotate = async (overlapHours?) =>
    secrets.push((await belay.api.webhooks.rotateSecret.mutate({ id, overlapHours })).secret);

  await rotate();
  await belay.api.webhooks.update.mutate({ id, url: `${receiver.url}/other/private-path` });
  expect(await signers()).toEqual([true, true]);
  expect(receiver.seen.at(-1).url).toBe("/other/private-path");
  await sql("UPDATE webhook_endpoints SET old_secret_until = now()");
  expect(await signers()).toEqual([false, true]);
  await rotate(0);
  expect(await signers()).toEqual([false, false, true]);

  const stored = await sql("SELECT e::text FROM webhook_endpoints e UNION ALL SELECT a::text FROM audit_entries a");
  const visible = JSON.stringify([stored, await belay.api.webhooks.list.query()]);
  expect(address).toBe(`${receiver.url}/…`);
  expect(visible).toContain("webhooks.rotateSecret");
  for (const hidden of [...secrets.map((secret) => secret.slice(6)), "private-path"])
    expect(visible).not.toContain(hidden);
});

it("keeps the parts of a URL out of the log, however the answer quotes them", async () => {
  const echo = String.raw`{"path":"\/hooks\/private-path","query":{"key":"private value","n":"1"}}`;
  const receiver = await webhookReceiver([200, {}, echo]);
  const endpoint = await endpointAt(receiver, { url: `${receiver.url}/hooks/private-path?key=private%20value&n=1` });
  const { lastAttempt } = await belay.api.webhooks.ping.mutate(endpoint);
  expect(lastAttempt.detail).toBe(String.raw`{"path":"\/hooks\/…","query":{"key":"…","n":"1"}}`);
});

it("reaches a private address only while the operator lists it", async () => {
  const receiver = await webhookReceiver();
  const refusal = expect.stringContaining("BELAY_ALLOW_HOSTS");
  expect(await status(belay.api.webhooks.create.mutate({ url: receiver.url }))).toEqual([400, refusal]);
  const endpoint = await endpointAt(receiver);
  belay.settings.allowHosts.pop();
  expect(await belay.api.webhooks.ping.mutate(endpoint)).toMatchObject({
    status: "failed",
    lastAttempt: { detail: refusal },
  });
  expect(receiver.seen).toEqual([]);
});

it("says what a mail server refused", async () => {
  const { env, mails } = await mailReceiver();
  const ping = async (recipients) => {
    const endpoint = await belay.api.webhooks.create.mutate({ kind: "email", recipients });
    return (await belay.api.webhooks.ping.mutate(endpoint)).lastAttempt;
  };
  Object.assign(belay.settings.env, env);
  expect(await ping(["nobody@example.test"])).toMatchObject({ ok: false, code: 550 });
  expect(await ping(["nobody@example.test", "lead@example.test"])).toMatchObject({
    ok: true,
    detail: expect.stringContaining("refused nobody@"),
  });
  belay.settings.env.BELAY_SMTP_URL = env.BELAY_SMTP_URL.replace("p%40ss", "wrong");
  expect(await ping(["lead@example.test"])).toMatchObject({ ok: false, code: 535 });
  delete belay.settings.env.BELAY_SMTP_URL;
  expect(await status(ping(["lead@example.test"]))).toEqual([409, expect.stringContaining("BELAY_SMTP_URL")]);
  expect(mails).toHaveLength(1);
});

it.each([
  [{}, "takes a url"],
  [{ url: "hooks.example.test" }, "https://"],
  [{ url: "https://me:word@hooks.example.test" }, "no user or password"],
  [{ url: "https://hooks.example.test", events: ["run.done"] }, "run.finished"],
  [{ kind: "email", recipients: ["a@example.test\r\nBcc: b@example.test"] }, "e-mail address"],
  [{ kind: "email", url: "https://hooks.example.test" }, "takes recipients"],
])("refuses the endpoint %j", async (input, message) => {
  expect(await status(belay.api.webhooks.create.mutate(input))).toEqual([400, expect.stringContaining(message)]);
});

it.runIf(FULL)(
  "tells of an expiry, an unknown effect, a cap and a ruling, and of no child's start or end",
  async () => {
    const [receiver, lossy] = await Promise.all([webhookReceiver(), serve((_request, response) => response.destroy())]);
    await endpointAt(receiver);
    belay.settings.allowHosts.push(lossy.host);
    const told = (type, { runId }) =>
      until(() => receiver.bodies().find((each) => each.type === type && each.data.runId === runId), type);

    const http = { method: "POST", url: lossy.url };
    const tools = [{ name: "send", description: "Send it.", risk: "external", input: { type: "object" }, http }];
    const sender = await belay.run([call("send", {}), finish], { tools });
    await belay.api.approvals.decide.mutate({ id: sender.pendingApprovals[0].id, decision: "approve" });
    const { data } = await told("effect.unknown", sender);
    expect(data).toMatchObject({ tool: "send", state: "unknown", url: `${PUBLIC_URL}/effects/${data.effectId}` });

    const policy = [{ tool: "run_command", then: "ask", expires: "1s" }];
    const script = [shell("tee"), call("delegate", { task: "Look." }), finish, finish];
    const ruled = await belay.start(script, { policy, acceptance: ["It reads well."] });
    await told("approval.expired", ruled);
    expect((await told("run.finished", ruled)).data.verdict).toBe("unverified");
    await belay.api.rulings.rule.mutate({ runId: ruled.runId, sentence: 1, decision: "holds", reason: "It does." });
    expect((await told("run.revised", ruled)).data.verdict).toBe("verified");
    expect((await belay.api.runs.children.query({ runId: ruled.runId })).items).toHaveLength(1);
    expect(receiver.bodies().filter((each) => each.data.parentRunId !== null)).toEqual([]);

    const { id: project } = await belay.api.projects.create.mutate({ name: "Capped" });
    await belay.api.projects.setLimits.mutate({ project, dailyUsd: 1 });
    await sql("INSERT INTO spend_days VALUES ($1, (now() AT TIME ZONE 'UTC')::date, 0, 1)", [project]);
    const capped = await belay.start([finish], {}, undefined, project);
    expect((await told("run.capped", capped)).data).toMatchObject({ period: "daily", usd: 1, projectId: project });
  },
);

it.runIf(FULL)("sends from a command that works alone, and again after a worker is killed in the middle", async () => {
  const receiver = await webhookReceiver();
  const site = newSite({ BELAY_ALLOW_HOSTS: receiver.host });
  onTestFinished(site.remove);
  const secret = (await site.belay("webhook", "add", receiver.url, "--events", "approval.requested")).stdout.trim();
  const agent = { model: site.replay([shell("tee")]) };
  const contract = site.contract({ objective: "Ask.", agent, approval_required: [{ command: "tee" }] });
  expect((await site.belay("run", contract, "--json")).code).toBe(3);
  const [{ body, headers }] = receiver.seen;
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ data: { detail: "tee", url: null } });

  const id = headers["webhook-id"];
  receiver.answers.push(() => new Promise(() => {}));
  await site.belay("webhook", "redeliver", id);
  const worker = site.start(["worker"]);
  await until(() => receiver.seen.length === 2);
  await worker.stop("SIGKILL");
  site.start(["worker"]);
  await until(() => receiver.seen.length === 3);
  await until(
    async () => (await site.belay("webhook", "deliveries", "--status", "delivered", "--json")).json.length === 1,
  );
  expect((await site.belay("webhook", "delivery", id)).stdout).toMatch(
    /#3 .* 204\n#2 .* no outcome was recorded\n#1 .* 204/,
  );

  const [{ id: endpoint }] = (await site.belay("webhook", "list", "--json")).json;
  receiver.answers.push([500, {}, "Broken."]);
  expect(await site.belay("webhook", "ping", endpoint)).toMatchObject({
    code: 1,
    stdout: "Not delivered: 500 Broken.\n",
  });
  expect((await site.belay("webhook", "rotate", endpoint)).stdout).toMatch(/^whsec_\S+\n$/);
  expect((await site.belay("webhook", "edit", endpoint, "--off")).stdout).toContain("off");
  expect((await site.belay("webhook", "remove", endpoint)).code).toBe(0);
  expect((await site.belay("webhook", "ping", endpoint)).code).toBe(2);
});
