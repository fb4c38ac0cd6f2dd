import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { operator } from "@/server/auth/caller";
import { callerOfToken } from "@/server/auth/tokens";
import { sha256 } from "@/server/base/digest";
import { applyMigrations, knownMigrations, migrate } from "@/server/database/migrate";
import { FULL } from "@/server/machine/testing/full";
import { openGate, useGate } from "./support/gate";
import { startBilling } from "./support/held-billing";
import { startProvider } from "./support/oidc-provider";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, HAS_SOURCE } from "./support/scripts";
import { until } from "./support/site";
import { joinAt, PASSWORD, secretOf, visitorAt } from "./support/visitor";

const provider = await startProvider();
const billing = await startBilling();
afterAll(() => [provider.close(), billing.close()]);
const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const gate = useGate(belay, { ...provider.env, BELAY_RATE_SIGN_INS: "off" });

const REMOTE = { objective: "Wait for an agent.", agent: { remote: true } };
const prisma = () => belay.journal.database.prisma;
const refusal = (status, words) => ({ status, message: expect.stringContaining(words) });
const answerOf = async (sent) => ({ status: (await sent).status, ...(await (await sent).json()) });

let owner, author, standalone;
const invite = (name, role, by = owner) => by.call("invitations.create", { email: `${name}@example.test`, role });
const member = async (name, role) => joinAt(gate.url, await invite(name, role));
const startBy = (who, fields = {}) => who.call("runs.start", { contract: stringify({ ...REMOTE, ...fields }) });

async function tokenOf(maker, terms = {}) {
  const made = await maker.call("tokens.create", { name: "ci", ...terms });
  return { ...made, ...visitorAt(gate.url, made.token) };
}

/** Resolves once the stream is open. `ended` tells whether it was cut. */
async function streamOf(who, runId) {
  const response = await who.open("runs.events", { runId });
  expect(response.status).toBe(200);
  const stream = { isCut: false };
  response.text().catch(() => (stream.isCut = true));
  return stream;
}

beforeAll(async () => {
  owner = await joinAt(
    gate.url,
    await belay.api.invitations.create.mutate({ email: "owner@example.test", role: "owner" }),
  );
  standalone = visitorAt(gate.url, (await belay.api.tokens.create.mutate({ name: "colleague" })).token);
  author = await member("author", "author");
});

describe("an invitation", () => {
  const join = (invitation, who = visitorAt(gate.url), password = PASSWORD) =>
    answerOf(who.post("/api/auth/join", { token: secretOf(invitation), name: "Guest", password }));

  it("works once, and not after it is replaced, withdrawn or overdue", async () => {
    const [replaced, first] = [await invite("guest", "lead"), await invite("Guest", "viewer")];
    expect(await join(replaced)).toMatchObject(refusal(401, "replaced"));
    expect(await join(first, undefined, "short")).toMatchObject(refusal(400, "8 characters"));
    expect((await Promise.all([join(first), join(first)])).map(({ status }) => status).toSorted()).toEqual([201, 401]);
    expect((await owner.call("members.list")).items[0]).toMatchObject({ email: "guest@example.test", role: "viewer" });
    expect(await owner.ask("invitations.create", first)).toMatchObject(refusal(409, "already a member"));

    const [withdrawn, overdue] = [await invite("withdrawn", "viewer"), await invite("overdue", "viewer")];
    await owner.call("invitations.withdraw", { id: withdrawn.email });
    await prisma().invitation.update({ where: { id: overdue.id }, data: { expiresAt: new Date() } });
    expect(await join(withdrawn)).toMatchObject(refusal(401, "withdrawn"));
    expect(await join(overdue)).toMatchObject(refusal(401, "expired"));
    expect((await owner.call("invitations.list")).items).toMatchObject([{ id: overdue.id, expired: true }]);
    expect(JSON.stringify(await prisma().invitation.findMany({ omit: { number: true } }))).not.toContain(
      secretOf(overdue),
    );
  });

  it("brings an account into a second organisation, in which it has another role and sees other things", async () => {
    await startBy(author);
    const { id, invitation } = await owner.call("organisations.create", { name: "Second", owner: author.email });
    expect(await join(invitation)).toMatchObject(refusal(401, "Sign in as author@"));
    expect(await join(invitation, owner)).toMatchObject({ status: 401 });
    expect(await join(invitation, author)).toMatchObject({ status: 201 });

    expect((await author.call("organisations.list")).items).toMatchObject([
      { name: "Default", role: "author", current: false },
      { id, role: "owner", current: true },
    ]);
    expect((await author.call("runs.list")).items).toEqual([]);
    expect(await owner.ask("organisations.switch", { id })).toMatchObject({ status: 404 });
    for (const name of ["keys.rotate", "storage.prune", "organisations.create"]) {
      expect(await author.ask(name, { name: "Third" })).toMatchObject(refusal(403, "whole installation"));
    }
    const source = belay.site.repository(CALCULATOR);
    expect(await author.ask("map.get", { source })).toMatchObject(refusal(400, "not under a permitted folder"));

    await author.call("organisations.switch", { id: "org_default" });
    expect((await author.call("runs.list")).items).toHaveLength(1);
    expect((await author.call("map.get", { source })).map.files).toBe(2);
  });
});

describe("a token", () => {
  it("does no more than its maker, its terms and the token that made it", async () => {
    expect(await author.ask("tokens.create", { name: "x", role: "lead" })).toMatchObject(
      refusal(403, "role is author"),
    );
    expect(await author.ask("tokens.create", { name: "x", member: owner.email })).toMatchObject({ status: 403 });
    expect(await author.ask("tokens.create", { name: "x", expiresIn: "5m" })).toMatchObject(
      refusal(400, "such as 90d"),
    );
    expect(await author.ask("tokens.create", { name: "x", expires: "1h" })).toMatchObject(refusal(400, "expires"));
    expect([(await tokenOf(owner)).role, (await tokenOf(author)).role]).toEqual(["lead", "author"]);

    const parent = await tokenOf(author, { role: "reviewer", expiresIn: "1h" });
    const child = await tokenOf(parent, { expiresIn: "never" });
    expect(child).toMatchObject({ role: "reviewer", expiresAt: parent.expiresAt });
    expect(await child.ask("tokens.revoke", { id: parent.id })).toMatchObject({ status: 404 });
    expect(await author.ask("tokens.revoke", { id: (await tokenOf(owner)).id })).toMatchObject({ status: 404 });

    const stored = JSON.stringify(await prisma().apiToken.findMany({ omit: { number: true } }));
    expect([stored.includes(sha256(child.token)), stored.includes(child.token)]).toEqual([true, false]);
    expect((await parent.call("tokens.list")).items).toMatchObject([
      { id: child.id, lastUsedAt: expect.any(String) },
      { id: parent.id },
    ]);
  });

  it("for one project works in it without naming it, with keys of its own", async () => {
    const project = await owner.call("projects.create", { name: "Side" });
    const token = await tokenOf(author, { project: "side" });
    const input = { contract: stringify(REMOTE), idempotencyKey: "same" };
    await author.call("runs.start", input);
    const { runId } = await token.call("runs.start", input);
    expect(await token.call("runs.start", input)).toEqual({ runId });
    expect((await token.call("runs.list")).items).toMatchObject([{ runId }]);
    expect((await token.call("projects.list")).items).toMatchObject([{ id: project.id }]);
    const lead = await tokenOf(owner, { project: "side" });
    const policy = { level: "organisation", text: "rules: []", basedOn: 0 };
    expect(await lead.ask("policies.save", policy)).toMatchObject(refusal(403, "one project"));
  });

  it.runIf(FULL)("for one project costs another project none of its memory by reading the inbox", async () => {
    const token = await tokenOf(author, { project: (await owner.call("projects.create", { name: "Apart" })).id });
    const note = call("remember", { kind: "lesson", text: "Sums are made in add.js.", scope: "project" });
    const { runId } = await belay.run([note, fix, finish], { acceptance: [HAS_SOURCE] });
    await owner.call("runs.reject", { runId, reason: "No." });
    expect((await token.call("inbox.list")).items).toEqual([]);
    expect((await owner.call("memory.list", { status: ["active"] })).items).toEqual([]);
    expect((await owner.call("inbox.list", { kind: "memory" })).items).toMatchObject([{ runId }]);
  });

  it("that is revoked or expires says so, and loses its open streams and the tokens that it made", async () => {
    const { runId } = await startBy(author);
    const [revoked, expiring, kept] = [await tokenOf(author), await tokenOf(author), await tokenOf(author)];
    const child = await tokenOf(revoked);
    const streams = await Promise.all([revoked, child, expiring, kept].map((who) => streamOf(who, runId)));
    await prisma().apiToken.update({ where: { id: expiring.id }, data: { expiresAt: new Date() } });

    expect((await author.call("tokens.revoke", { id: revoked.id })).revoked).toHaveLength(2);
    await until(() => streams.slice(0, 3).every(({ isCut }) => isCut), "the streams to end");
    expect(await child.ask("me")).toMatchObject(refusal(401, "revoked"));
    expect(await expiring.ask("runs.events", { runId })).toMatchObject(refusal(401, "expired at"));
    expect(streams[3].isCut).toBe(false);
  });

  it.runIf(FULL)("that expires loses its stream with no other change to prompt it", async () => {
    const { runId } = await startBy(author);
    const token = await tokenOf(author);
    const stream = await streamOf(token, runId);
    await prisma().apiToken.update({ where: { id: token.id }, data: { expiresAt: new Date() } });
    expect(await until(() => stream.isCut, "the stream to end")).toBe(true);
  });

  it("from before there were roles does all that it did, and manages no members", async () => {
    const { pool, url } = belay.journal.database;
    await pool.query("CREATE DATABASE released");
    const client = new pg.Client({ connectionString: url.replace(/\/\w+(\?|$)/, "/released$1") });
    await client.connect();
    onTestFinished(() => client.end());
    await applyMigrations(
      client,
      knownMigrations().filter((name) => name < "0011"),
    );
    await client.query(`
      INSERT INTO organisations (id, name) VALUES ('org_default', 'Default');
      INSERT INTO users VALUES ('usr_1', 'Owner', 'owner@example.test', false, NULL, now(), now());
      INSERT INTO members (id, organisation_id, user_id, role) VALUES ('mem_1', 'org_default', 'usr_1', 'owner');
      INSERT INTO api_tokens (id, organisation_id, name, hash, owner_id) VALUES
        ('tok_a', 'org_default', 'a', '${sha256("a")}', NULL),
        ('tok_b', 'org_default', 'b', '${sha256("b")}', 'tok_a'),
        ('tok_c', 'org_default', 'c', '${sha256("c")}', 'usr_1')`);
    await migrate(client);
    for (const [name, maker] of [["a"], ["b", "tok_a"], ["c", "usr_1"]]) {
      const actor = { kind: "token", id: `tok_${name}`, name, owner: maker };
      const caller = { organisationId: "org_default", actor, role: "lead", readOnly: false };
      expect(await callerOfToken({ pool: client }, name)).toEqual(caller);
    }
  });
});

describe("a member", () => {
  it("who is demoted or removed loses it at once, with their tokens, streams, invitations and agents", async () => {
    const leaver = await member("leaver", "owner");
    const token = await tokenOf(leaver, { role: "owner" });
    const { runId } = await startBy(leaver);
    const agent = visitorAt(gate.url, (await token.call("runs.connect", { runId })).token);
    const pending = await invite("friend", "owner", token);

    await owner.call("members.setRole", { id: leaver.email, role: "author" });
    expect(await token.ask("secrets.remove", { name: "A" })).toMatchObject(refusal(403, "is author"));
    expect((await visitorAt(gate.url).post("/api/auth/invitation", { token: secretOf(pending) })).status).toBe(401);
    expect((await agent.post("/api/mcp", {})).status).not.toBe(401);

    const streams = [await streamOf(leaver, runId), await streamOf(token, runId)];
    await owner.call("members.remove", { id: leaver.email });
    await until(() => streams.every(({ isCut }) => isCut), "the streams to end");
    const statuses = [await leaver.ask("me"), await token.ask("me"), await agent.post("/api/mcp", {})];
    expect(statuses.map(({ status }) => status)).toEqual([401, 401, 401]);
  });

  it("who is the last owner stays one, even when two remove each other at once", async () => {
    for (const name of ["members.remove", "members.setRole", "members.leave"]) {
      expect(await owner.ask(name, { id: owner.email, role: "lead" })).toMatchObject(refusal(409, "last owner"));
    }
    const { id: organisationId } = await belay.api.organisations.create.mutate({ name: "Pair" });
    const users = await prisma().user.findMany({ where: { email: { in: [owner.email, author.email] } } });
    const data = users.map(({ id }) => ({ id: `mem_${id}`, userId: id, organisationId, role: "owner" }));
    await prisma().member.createMany({ data });
    const { members } = belay.as(operator().actor, { role: "owner", organisationId });
    const tries = await Promise.allSettled(data.map(({ id }) => members.remove.mutate({ id })));
    expect(tries.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
  });
});

it("nobody approves an irreversible call of a run that they started or connected, by any token of theirs", async () => {
  const own = async (terms) =>
    visitorAt(gate.url, (await belay.api.tokens.create.mutate({ name: "x", ...terms })).token);
  const [operators, authors] = [await own(), await own({ member: author.email })];
  const { runId } = await belay.api.runs.start.mutate({ contract: stringify({ ...REMOTE, ...billing.contract }) });
  await owner.call("runs.connect", { runId });
  const { token } = await (await tokenOf(author)).call("runs.connect", { runId });
  const params = { name: "close_account", arguments: { account: "a" } };
  const accept = { accept: "application/json, text/event-stream" };
  await (
    await visitorAt(gate.url, token).post("/api/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params }, accept)
  ).text();
  const { id } = await until(async () => (await owner.call("approvals.list", { runId })).items[0], "the approval");

  const approve = (who) => who.ask("approvals.decide", { id, decision: "approve" });
  expect(await approve(operators)).toMatchObject(refusal(403, "started this run"));
  for (const who of [owner, author, authors]) expect(await approve(who)).toMatchObject(refusal(403, "connected"));
  expect(billing.bodiesAt("/close")).toEqual([]);
  expect(await approve(standalone)).toMatchObject({ status: 200 });
  await until(() => billing.bodiesAt("/close").length === 1, "the call");
});

describe("the audit log", () => {
  it("takes its change with it when it cannot be written", async () => {
    const { pool } = belay.journal.database;
    await pool.query("ALTER TABLE audit_entries ADD CONSTRAINT takes_none CHECK (false) NOT VALID");
    const made = await belay.api.projects.create.mutate({ name: "Unseen" }).catch((error) => error);
    await pool.query("ALTER TABLE audit_entries DROP CONSTRAINT takes_none");
    expect(made.message).toContain("takes_none");
    expect(await prisma().project.count({ where: { name: "Unseen" } })).toBe(0);
  });

  it("has one entry for a change and none for a refusal or a read, with no secret in it", async () => {
    const token = await tokenOf(owner);
    await token.call("secrets.set", { name: "BILLING", value: "very-secret-value", hosts: ["billing.example"] });
    await token.call("policies.check", { text: "rules: []" });
    expect((await token.ask("secrets.remove", { name: "ABSENT" })).status).toBe(404);
    await token.call("secrets.remove", { name: "BILLING" });

    const { actor } = await owner.call("me");
    const { items, nextCursor } = await owner.call("audit.list", { actor: actor.id, limit: 2 });
    const entry = { target: "BILLING", projectId: "prj_default", address: "127.0.0.1", actor: { id: token.id } };
    expect(items).toMatchObject([
      { action: "secrets.remove", ...entry },
      { action: "secrets.set", ...entry, detail: { hosts: '["billing.example"]' } },
    ]);
    const older = await owner.call("audit.list", { actor: actor.id, limit: 1, cursor: nextCursor });
    expect(older.items).toMatchObject([{ action: "tokens.create", target: token.id, actor }]);
    expect((await owner.call("audit.list", { action: "secrets" })).items).toHaveLength(2);
    expect(JSON.stringify(await owner.call("audit.list", { limit: 200 }))).not.toMatch(/very-secret|belay_|token=/);
    expect((await owner.ask("audit.list", { cursor: "x" })).status).toBe(400);
  });
});

describe("single sign-on", () => {
  /** Follows the redirects to the provider and back. Gives the page at which they end. */
  async function signIn(who, claims, start = {}, home = gate.url) {
    provider.next = { sub: claims.email, name: "From the provider", email_verified: true, ...claims };
    let { url } = await (await who.post("/api/auth/oidc", { next: "/runs", ...start })).json();
    const there = visitorAt(url);
    while (!url.startsWith(home)) url = new URL((await there.send(url)).headers.get("location"), url).href;
    who.callback = url;
    return (await who.send(url)).headers.get("location").replace(home, "");
  }

  it("says so while the provider is down, and passwords still work", async () => {
    expect(await answerOf(visitorAt(gate.url).post("/api/auth/oidc", {}))).toMatchObject(
      refusal(503, "does not answer"),
    );
    expect((await owner.ask("me")).status).toBe(200);
    provider.open(gate.url);
  });

  it("lets in an invited address that the provider has verified, and no other", async () => {
    const { email } = await invite("sso", "reviewer");
    const person = visitorAt(gate.url);
    expect(await signIn(person, { email: "stranger@example.test" })).toContain("error=not_invited");
    expect(await signIn(person, { email, email_verified: false })).toContain("error=email_not_verified");
    expect((await person.ask("me")).status).toBe(401);

    expect(await signIn(person, { email })).toBe("/runs");
    expect(await person.call("me")).toMatchObject({ role: "reviewer", actor: { name: "From the provider" } });
    expect(await (await tokenOf(person)).call("me")).toMatchObject({ role: "reviewer" });
    expect((await visitorAt(gate.url).send(person.callback)).headers.get("location")).toContain("error=");
    const account = await prisma().account.findFirst({ where: { providerId: "oidc" } });
    expect(account).toMatchObject({ accessToken: null, idToken: null });
    expect((await owner.call("audit.list", { action: "members", limit: 2 })).items).toMatchObject([
      { action: "members.signIn", detail: { method: "oidc" } },
      { action: "members.join", detail: { email } },
    ]);

    await owner.call("members.remove", { id: email });
    expect(await signIn(person, { email })).toContain("error=not_invited");
  });

  it("joins an account with a password only when its holder asks", async () => {
    const [{ email }, elsewhere] = [author, visitorAt(gate.url)];
    expect(await signIn(elsewhere, { email })).toContain("error=account_not_linked");
    expect((await elsewhere.post("/api/auth/oidc", { link: true })).status).toBe(401);
    expect(await signIn(author, { email }, { link: true })).toBe("/runs");
    expect(await signIn(elsewhere, { email }, { next: "//elsewhere.invalid" })).not.toMatch(/^http/);
    expect((await elsewhere.call("me")).actor).toEqual((await author.call("me")).actor);
  });

  it("takes no address that only becomes an invited one in lower case", async () => {
    await invite("keeper", "viewer");
    const withKelvinSign = "\u212Aeeper@example.test";
    expect(await signIn(visitorAt(gate.url), { email: withKelvinSign })).toContain("error=email_not_verified");
  });

  it.runIf(FULL)("trusts a provider's silence on an address when told to, and never its denial", async () => {
    const { url, close } = await openGate(belay, { ...provider.env, BELAY_OIDC_TRUST_EMAIL: "1" });
    onTestFinished(close);
    provider.open(url);
    const { email } = await invite("trusted", "viewer");
    const arrive = (email_verified) => signIn(visitorAt(url), { email, email_verified }, {}, url);
    expect(await arrive(false)).toContain("error=email_not_verified");
    expect(await arrive(undefined)).toBe("/runs");
  });
});

describe("the gate", () => {
  async function gateWith(env) {
    const opened = await openGate(belay, env);
    onTestFinished(opened.close);
    return opened.url;
  }

  it("limits each maker's rate, counts a batch by its calls, and says when to come back", async () => {
    const [one, two, others] = [await tokenOf(author), await tokenOf(author), await tokenOf(owner)];
    const url = await gateWith({ BELAY_RATE_CALLS: "4", BELAY_RATE_POSTS: "1" });
    const check = (token) => visitorAt(url, token).ask("policies.check", { text: "" });
    expect((await visitorAt(url, one.token).send("/api/trpc/me,me,me?batch=1")).status).toBe(200);
    expect((await check(two.token)).status).toBe(200);
    const refused = await visitorAt(url, two.token).open("me");
    expect(await answerOf(refused)).toMatchObject(refusal(429, "BELAY_RATE_CALLS"));
    expect(refused.headers.get("retry-after")).toMatch(/^([1-5]?\d|60)$/);
    expect((await check(others.token)).status).toBe(200);
    expect(await check(others.token)).toMatchObject(refusal(429, "BELAY_RATE_POSTS"));
    await expect(gateWith({ BELAY_RATE_CALLS: "lots" })).rejects.toThrow("whole number");
  });

  it("limits tries to sign in by address, and believes a forwarded one only behind a proxy", async () => {
    const statuses = async (env) => {
      const who = visitorAt(await gateWith({ BELAY_RATE_SIGN_INS: "1", ...env }));
      const from = async (chain) =>
        (await who.post("/api/auth/join", { token: "" }, { "x-forwarded-for": chain })).status;
      return [await from("192.0.2.1"), await from("192.0.2.2"), await from("192.0.2.3, 192.0.2.1")];
    };
    expect(await statuses({})).toEqual([401, 429, 429]);
    expect(await statuses({ BELAY_BEHIND_PROXY: "1" })).toEqual([401, 401, 429]);
  });

  it("takes null for no input, as the lists that once had none did", async () => {
    for (const name of ["projects.list", "keys.list"]) {
      expect((await standalone.send(`/api/trpc/${name}?input=null`)).status).toBe(200);
    }
  });

  it("refuses a cookie from another site, an oversized body and a wrong method", async () => {
    const input = { email: "x@example.test", role: "owner" };
    expect(await owner.ask("invitations.create", input, { origin: "http://elsewhere.invalid" })).toMatchObject({
      status: 403,
    });
    const large = { email: "x".repeat(10_000) };
    expect(await answerOf(owner.post("/api/auth/sign-in/email", large))).toMatchObject(refusal(413, "8192 bytes"));
    expect(await answerOf(owner.send("/api/auth/join"))).toMatchObject(refusal(405, "Send POST"));
  });
});

it.runIf(FULL)("the command line keeps organisations, members and tokens, and reads the log", async () => {
  const run = (...args) => belay.site.start(args, { BELAY_ORGANISATION: "großhandel" }).ended;
  expect(await run("member")).toMatchObject({ code: 2, stderr: expect.stringContaining("no organisation") });
  const made = await belay.site.belay("org", "create", "Großhandel", "--owner", "first@example.test");
  await joinAt(gate.url, { path: made.stdout.trim(), email: "first@example.test" });
  const { stdout: path } = await run("invitation", "create", author.email, "--role", "lead");
  expect((await run("invitation")).stdout).toMatch(/author@example.test +lead/);
  await author.post("/api/auth/join", { token: secretOf({ path: path.trim() }) });
  expect((await run("member", "role", author.email, "viewer")).stdout).toContain("role viewer");

  const { json: token } = await run(
    "token",
    "create",
    "ci",
    "--for",
    author.email,
    "--read-only",
    "--expires",
    "1d",
    "--json",
  );
  expect((await run("token", "list")).stdout).toMatch(/ci +viewer, read-only +author/);
  const remote = { ...gate.env, BELAY_TOKEN: token.token };
  expect(await belay.site.start(["audit"], remote).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("role lead"),
  });
  expect((await run("token", "revoke", token.id)).stdout).toContain(token.id);
  expect((await run("member", "remove", author.email)).code).toBe(0);
  expect((await run("audit", "--limit", "2", "--json")).json).toMatchObject([
    { action: "members.remove" },
    { action: "tokens.revoke" },
  ]);
  expect((await run("audit", "--actor", "first@example.test")).stdout).toMatch(/first +members.join/);
});

it.runIf(FULL)(
  "the command line waits out a rate limit",
  async () => {
    const { url, close } = await openGate(belay, { BELAY_RATE_CALLS: "1" });
    onTestFinished(close);
    await visitorAt(url, gate.token).call("me");
    const ended = await belay.site.start(["org"], { ...gate.env, BELAY_URL: url }).ended;
    expect(ended).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Default"),
      stderr: expect.stringContaining("Waiting"),
    });
  },
  180_000,
);
