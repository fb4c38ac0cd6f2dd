import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { stringify } from "yaml";
import { OPEN_PAGES, ROUTES } from "@/server/api/http/routes";
import { appRouter } from "@/server/api/router";
import { procedure, router } from "@/server/api/trpc";
import { operator } from "@/server/auth/caller";
import { ROLES } from "@/server/base/roles";
import { saveUpload } from "@/server/journal/uploads";
import { log } from "@/server/machine/log";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/billing";
import { useGate } from "./support/gate";
import { useEngine } from "./support/scenarios";
import { idFieldsOf, inputFor, takes } from "./support/schema-inputs";
import { CALCULATOR, call, finish, fix, HAS_SOURCE, shell } from "./support/scripts";
import { ROOT, until } from "./support/site";
import { joinAt, visitorAt } from "./support/visitor";

// Nothing here names a procedure that it checks. They come from the router, and their inputs from their schemas.

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const gate = useGate(belay, { BELAY_RATE_POSTS: "off", BELAY_RATE_SIGN_INS: "off" });
const billing = await startBilling();
afterAll(billing.close);

const PROCEDURES = Object.entries(appRouter._def.procedures).map(([name, each]) => {
  const { type, meta = {} } = each._def;
  return { name, each, meta, changes: type === "mutation" && !meta.changesNothing };
});

/** In all that the victim writes, and in nothing that the others do. */
const MARK = "hushhush";
/** The tables and columns that workers keep up by themselves, from what else is stored. */
const BYSTANDERS =
  /^(blobs|run_blobs|baselines|envelopes|settings|workers|run_facts|receipt_(entries|terms))$|_(intake|days|cursors)$/;
const MOVING = [
  "last_used_at",
  "lease_epoch",
  "leased_at",
  "lease_holder",
  "lease_expires_at",
  "due_at",
  "blobs_listed_seq",
];

const victim = { ids: [], runIds: [], projectId: "" };
const tokens = {};
const as = (who) => visitorAt(gate.url, tokens[who]);

function samplesOf(word, ids = {}) {
  const contract = stringify({ name: word, objective: word, agent: { remote: true } });
  const texts = [
    `---\nname: ${word}\ndescription: ${word}\n---\n${word}`,
    `rules: [{ tool: ${word}, then: deny }]`,
    stringify({ ...billing.sendMail, name: word }),
  ];
  return {
    ...Object.fromEntries(["name", "reason", "message", "query", "request", "value"].map((key) => [key, [word]])),
    text: texts,
    contract: [contract],
    trigger: [stringify({ name: word, contract: word, on: "webhook" })],
    workflow: [stringify({ workflow: word, stages: { ask: { gate: word } } })],
    email: [`${word}@example.test`],
    url: [`${gate.url}/${word}`],
    source: [belay.site.folder],
    path: ["src/add.js", belay.site.folder],
    basedOn: [0],
    model: [`anthropic/${word}`],
    ...ids,
  };
}

/** Every row that is stored, as text. */
async function storedRows() {
  const { pool } = belay.journal.database;
  const { rows: tables } = await pool.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  const selects = tables
    .filter(({ tablename }) => !BYSTANDERS.test(tablename))
    .map(
      ({ tablename }) => `SELECT '${tablename}' AS "table", to_jsonb(t) - $1::text[] AS row FROM "${tablename}" AS t`,
    );
  return (await pool.query(selects.join(" UNION ALL "), [MOVING])).rows;
}
const linesOf = (rows) => rows.map((row) => JSON.stringify(row)).toSorted();

const atRest = () =>
  until(async () => {
    const busy = "SELECT FROM runs WHERE lease_holder IS NOT NULL OR due_at <= now()";
    return (await belay.journal.database.pool.query(busy)).rowCount === 0;
  }, "the runs to rest");

/** The full suite tries every kind of id. Otherwise, those of the tables that are named like the procedure's group, if any are. */
function idsFor(each) {
  const stem = PROCEDURES.find((known) => known.each === each).name.slice(0, 4);
  const likely = victim.ids.filter((id) => victim.tables.get(id)?.includes(stem));
  return FULL || likely.length === 0 ? victim.ids : likely;
}

/** The inputs with which a procedure can name the victim's things: each id field with each id that could fit. */
function* namings(each, word) {
  const usual = { runId: victim.runIds, a: victim.runIds, b: victim.runIds };
  for (const { name, top, isRequired } of idFieldsOf(each)) {
    const ids = name.startsWith("project") ? [victim.projectId] : (usual[name] ?? idsFor(each));
    for (const id of ids) {
      const naming = (named) => inputFor(each, samplesOf(word, { ...usual, [name]: [named] }), [top]);
      const absent = id.replace(/.{6}$/, "000000");
      yield { id, absent, isRequired, input: naming(id), otherwise: naming(absent) };
    }
  }
}

/** The same for the victim, who has to name their project. Each text is tried, since a schema does not say which fits. */
function* ownInputs(each, word) {
  const project = takes(each, "project") && { project: victim.projectId };
  const named = [...namings(each, word)].filter(({ isRequired }) => isRequired).map(({ input }) => input);
  for (const input of named.length > 0 ? named : [inputFor(each, samplesOf(word))]) {
    for (const text of input.text ? samplesOf(word).text : [undefined]) yield { ...input, ...project, text };
  }
}

async function noteVictimsIds() {
  const byKind = new Map();
  for (const { table, row } of await storedRows()) {
    if (/^[a-z]+_\w{14,}$/.test(row.id) && row.id !== victim.tokenId) byKind.set(table, row.id);
  }
  victim.tables = new Map([...byKind].map(([table, id]) => [id, table]));
  victim.ids = [...new Set([...byKind.values(), ...victim.runIds, ...victim.approvalIds, victim.projectId])];
}

beforeAll(async () => {
  const { api, journal } = belay;
  const made = await api.tokens.create.mutate({ name: "victim", role: "owner" });
  Object.assign(tokens, { victim: made.token });
  Object.assign(victim, { tokenId: made.id, projectId: (await api.projects.create.mutate({ name: `${MARK}1` })).id });

  const fields = { name: MARK, acceptance: [HAS_SOURCE, MARK], approval_required: [{ command: "tee" }] };
  const billed = { ...fields, tools: [billing.sendInvoice()] };
  const runs = [
    await belay.start([call("send_invoice", { ref: MARK }), fix, finish], billed, CALCULATOR, victim.projectId),
    await belay.start([shell(`tee ${MARK}`)], fields, CALCULATOR, victim.projectId),
  ];
  await api.approvals.decide.mutate({ id: (await runs[0].settled()).pendingApprovals[0].id, decision: "approve" });
  const views = await Promise.all(runs.map(({ settled }) => settled()));
  expect(views.map(({ status }) => status)).toEqual(["finished", "waiting"]);
  victim.runIds = runs.map(({ runId }) => runId);
  victim.approvalIds = views[1].pendingApprovals.map(({ id }) => id);
  await joinAt(gate.url, await api.invitations.create.mutate({ email: `${MARK}1@example.test`, role: "viewer" }));
  await saveUpload(journal.database, operator().organisationId, { hidden: [], replays: [] });

  await api.delivery.request.mutate({ runId: victim.runIds[0], to: "patch" });
  await until(async () => (await api.delivery.list.query({})).items.every(({ isBusy }) => !isBusy));

  // One of whatever else can be made.
  await noteVictimsIds();
  for (const { name, each, meta } of PROCEDURES) {
    if (!/\.(create|add|save|set|share|comment)$/.test(name) || meta.reach === "installation") continue;
    for (const input of ownInputs(each, MARK)) if ((await as("victim").ask(name, input)).status === 200) break;
  }
  await atRest();
  await noteVictimsIds();
  victim.rows = linesOf(await storedRows());

  const make = async (maker, terms) => (await maker.tokens.create.mutate({ name: "walker", ...terms })).token;
  for (const role of ROLES) tokens[role] = await make(api, { role });
  tokens.readOnly = await make(api, { role: "owner", readOnly: true });
  tokens.otherProject = await make(api, { role: "owner", project: "Default" });
  const { id: organisationId } = await api.organisations.create.mutate({ name: "Others" });
  tokens.otherOrganisation = await make(belay.as(operator().actor, { role: "owner", organisationId }), {
    role: "owner",
  });
});

describe.each(PROCEDURES)("$name", ({ name, each, meta, changes }) => {
  it("says what it needs, and refuses no token, a weaker role, and a read-only token's change", async () => {
    expect(meta).toMatchObject({ needs: expect.toBeOneOf(ROLES), summary: expect.stringMatching(/\.$/) });
    const [input] = ownInputs(each, "probe");
    expect((await as("nobody").ask(name, input)).status).toBe(401);
    expect(await as("nobody").restStatus(name, input)).toBe(401);
    const weaker = ROLES.slice(0, ROLES.indexOf(meta.needs));
    if (weaker.length > 0) expect(await as(weaker.at(-1)).restStatus(name, input)).toBe(403);
    for (const role of FULL ? weaker : weaker.slice(-1)) {
      expect([role, (await as(role).ask(name, input)).status]).toEqual([role, 403]);
    }
    if (changes) expect((await as("readOnly").ask(name, input)).message).toContain("read-only");
  });

  it.each(["otherOrganisation", ...(FULL ? ["otherProject"] : [])])("shows %s nothing", async (who) => {
    const isBarred = meta.reach === "installation" || (who === "otherProject" && meta.reach !== "project");
    const ask = async (input) => {
      const answer = await as(who).ask(name, input);
      const unasked = victim.ids.filter((id) => !JSON.stringify(input).includes(id));
      expect([MARK, ...unasked].filter((word) => answer.text.includes(word))).toEqual([]);
      expect(answer.status, answer.text).toBeLessThan(500);
      return answer;
    };
    if (isBarred) return expect((await ask(inputFor(each, samplesOf("probe")))).status).toBe(403);
    if (!changes) await ask(inputFor(each, samplesOf("probe")));

    for (const { id, absent, isRequired, input, otherwise } of namings(each, "probe")) {
      // An upload is made before any project is named, so it is the organisation's.
      if (who === "otherProject" && input.upload?.startsWith("upl_")) continue;
      const { status, text } = await ask(input);
      if (isRequired && (FULL || id === victim.runIds[0])) expect(await as(who).restStatus(name, input)).toBe(404);
      if (isRequired) expect([id, status], text).toEqual([id, 404]);
      // A filter may match nothing, and a field may go unused. Either way the id is as good as one that was never given.
      else if (status !== 404) {
        const unknown = await ask(otherwise);
        expect([id, status], text).toEqual([id, unknown.status]);
        if (!changes) expect(text.replaceAll(id, absent)).toBe(unknown.text);
      }
    }
  });
});

describe("after all those tries", () => {
  it("nothing of the victim's has changed", async () => {
    const rows = new Set(linesOf(await storedRows()));
    expect(victim.rows.filter((row) => !rows.has(row))).toEqual([]);
  });

  it.runIf(FULL)("the ids were good: the victim reads with them", async () => {
    const unanswered = [];
    for (const { name, each } of PROCEDURES.filter(({ each: { _def } }) => _def.type !== "mutation")) {
      if (!idFieldsOf(each).some(({ isRequired }) => isRequired)) continue;
      let answer;
      for (const input of ownInputs(each, MARK))
        if ((answer = await as("victim").ask(name, input)).status !== 404) break;
      if (/There is no (run|project)/.test(answer.message)) unanswered.push(name);
    }
    expect(unanswered).toEqual([]);
    expect(victim.ids.map((id) => id.split("_")[0])).toEqual(
      expect.arrayContaining(["run", "apr", "eff", "prj", "tok", "inv", "upl", "mem"]),
    );
  });

  it.runIf(FULL)("no change is stored when its audit entry cannot be", async ({ onTestFinished }) => {
    const { pool } = belay.journal.database;
    await atRest();
    await pool.query("ALTER TABLE audit_entries ADD CONSTRAINT takes_none CHECK (false) NOT VALID");
    const logged = vi.spyOn(log, "error").mockImplementation(() => {});
    onTestFinished(async () => {
      logged.mockRestore();
      await pool.query("ALTER TABLE audit_entries DROP CONSTRAINT takes_none");
    });

    const before = linesOf(await storedRows());
    const stopped = [];
    for (const { name, each, meta, changes } of PROCEDURES) {
      // The key and the blobs of the installation are files, which no transaction covers.
      if (!changes || meta.unaudited || meta.reach === "installation") continue;
      for (const input of [...ownInputs(each, MARK), ...ownInputs(each, "fresh")]) {
        const { status, text } = await as("victim").ask(name, input);
        expect([name, status]).not.toEqual([name, 200]);
        if (status !== 500) continue;
        const [{ err, reference }] = logged.mock.lastCall;
        expect(err.message).toContain("takes_none");
        expect(text).toContain(reference);
        expect(text).not.toContain("takes_none");
        expect(linesOf(await storedRows()), name).toEqual(before);
        stopped.push(name);
        break;
      }
    }
    expect(stopped.length).toBeGreaterThan(30);
  });
});

it("a procedure that says nothing of roles is for owners alone", async () => {
  const forgetful = router({ ask: procedure.query(() => "answered") });
  const askAs = (role) => forgetful.createCaller({ ...belay, caller: { ...operator(), role } }).ask();
  for (const role of ROLES.slice(0, -1)) await expect(askAs(role)).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(await askAs("owner")).toBe("answered");
});

describe.each(ROUTES)("the route $path", (route) => {
  const send = (who, { method = route.method ?? "POST", body = "{}", headers = {} } = {}) =>
    as(who).send(route.path.replace(/\/$/, `/${victim.ids.find((id) => id.startsWith("eff_"))}`), {
      method,
      headers: { "content-type": "application/json", ...headers },
      ...(method === "POST" && { body }),
    });

  it("gives nothing without its proof", async () => {
    const answer = await send("nobody");
    if (route.proof === "rights" || route.proof === "procedures") return expect(answer.status).toBe(401);
    // Nobody's token stands in for a proof of the route's own.
    for (const each of [answer, await send("otherOrganisation")]) {
      expect(each.status).toBeLessThan(500);
      if (route.proof === "own") expect(each.status).toBeGreaterThanOrEqual(400);
      const text = await each.text();
      expect([MARK, ...victim.runIds].filter((word) => text.includes(word))).toEqual([]);
    }
  });

  it.runIf(route.requires)("refuses those without its rights", async () => {
    const { needs, changes, reach } = route.requires;
    const refused = [
      ...ROLES.slice(0, ROLES.indexOf(needs)),
      ...(changes ? ["readOnly"] : []),
      ...(reach === "project" ? [] : ["otherProject"]),
      ...(reach === "installation" ? ["otherOrganisation"] : []),
    ];
    expect(ROLES).toContain(needs);
    for (const who of refused) expect([who, (await send(who)).status]).toEqual([who, 403]);
  });

  it.skipIf(route.takesOtherSites)("refuses another site's page", async () => {
    for (const headers of [
      { origin: "http://elsewhere.invalid" },
      { origin: "null" },
      { "sec-fetch-site": "cross-site" },
    ]) {
      expect((await send("owner", { method: "POST", headers })).status).toBe(403);
    }
  });

  it("never fails on a bad body or method", async () => {
    const bodies = ["", "{", "null", "[]", '{"token":"\\u0000","email":"\\u0000","password":"x"}', " ".repeat(300_000)];
    for (const options of [...bodies.map((body) => ({ body })), { method: "DELETE" }, { method: "GET" }]) {
      const answer = await send("owner", options);
      expect(answer.status, await answer.text()).toBeLessThan(500);
    }
  });
});

it("every page but the open ones leads a stranger to the sign-in", async () => {
  const pages = readdirSync(join(ROOT, "app"), { recursive: true })
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => `/${file}`.replace(/\/\(.*?\)|\/page\.tsx/g, "").replace(/\[.*?\]/g, "any") || "/");
  expect(pages).toContain("/runs/any/receipt");
  for (const page of pages.filter((each) => !OPEN_PAGES.includes(each))) {
    expect([page, (await as("nobody").send(page)).headers.get("location")]).toEqual([
      page,
      expect.stringMatching(/^\/sign-in\?/),
    ]);
  }
});
