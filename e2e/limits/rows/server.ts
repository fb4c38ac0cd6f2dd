import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { z } from "zod";
import { parseContract } from "@/server/contract/parse";
import { readWorkKind } from "@/server/contract/work-kind";
import { fitTitle } from "@/server/forge/fit";
import { faultOfValue } from "@/server/secrets/value";
import { call, finish, shell, together, write } from "../../support/scripts";
import { taking } from "../clock";
import { argument, input, reads, unless } from "../probes";
import {
  condition,
  counting,
  inside,
  keyed,
  many,
  nested,
  padded,
  page,
  printing,
  quick,
  refused,
  row,
  seenBy,
  served,
  slow,
  untested,
  within,
  x,
} from "../row";
import { connection, copyRow, finishedRun, newProject } from "../seeds";
import { inFolder } from "../scratch";

// The API, and what an organisation keeps behind it.

const posts = (name, input) => served((n, { post }) => post(name, input(n)));
const count = (name, input, existing) => served(counting((n, { post }) => post(name, input(n)), existing));
const listed =
  (name, input = {}) =>
  async ({ get }) =>
    (await get(name, { ...input, limit: 200 })).items.length;

/** For an input that is checked before what it names is looked for. */
const passesInput = (name, input, notFound) =>
  served((n, { post }) => post(name, input(n)).catch((error) => notFound.test(error.message) || Promise.reject(error)));

const body = (path) =>
  served(async (n, { send }) => (await send(path, { method: "POST", body: " ".repeat(n - 2) + "{}" })).status !== 413);

const rate = (what, name) =>
  row(
    `${what}, in a minute`,
    `api/http/rate-limits#LIMITS.${name}.usual`,
    "",
    "429, with `Retry-After`",
    slow(async (n) => {
      const limits = (await import("@/server/api/http/rate-limits")).rateLimitsOf({ env: {} });
      for (let sent = 0; sent < n; sent++) await limits(name, "someone", { setHeader() {} });
    }),
  );

const account = (fields) =>
  slow(async (n) => (await import("@/server/auth/accounts")).newAccountSchema.partial().safeParse(fields(n)));

const inProject = (name, procedure, input) =>
  served(
    counting(async (n, { shared, post }) => {
      await shared(name, () => post("projects.create", { name }));
      await post(procedure, { project: name, ...input(n) });
    }),
  );

const waiting = (world) => world.shared("waiting", () => world.run([call("ask_human", { question: "Which?" })]));
const finished = (world) => world.shared("finished", () => world.run([write("a", "a")], { acceptance: { file: "a" } }));
const dial = (fields) => posts("autonomy.set", (n) => ({ kind: "limits", ...fields(n) }));
const dialTool = (caps) =>
  passesInput(
    "autonomy.set",
    (n) => ({ kind: "limits", tools: [{ name: "absent", perRun: 1, perDay: 100_000, ...caps(n) }] }),
    /absent/,
  );
const draft = (fields) => passesInput("contracts.draft", (n) => ({ request: "a", ...fields(n) }), /needs a model/);
const endpoint = (fields) =>
  served(async (n, { post, service }) => {
    const { id } = await post("webhooks.create", {
      url: `${service}/bytes/0`,
      events: ["dial.lowered"],
      ...fields(n, service),
    });
    await post("webhooks.remove", { id });
  });

const TRIGGER = { name: "a", contract: "hooked", on: "webhook" };
const trigger = (text) => slow(async (n) => (await import("@/server/automation/triggers/parse")).parseTrigger(text(n)));
async function saveTrigger({ shared, post, model }, name, fields = { when: "false" }) {
  const contract = JSON.stringify({
    name: "hooked",
    objective: "x",
    agent: { model: model([call("ask_human", { question: "Which?" })]) },
  });
  await shared("hooked", () => post("contracts.save", { contract }));
  return post("triggers.save", { trigger: JSON.stringify({ ...TRIGGER, name, ...fields }) });
}
const signed = (payload) =>
  served(async (n, world) => {
    const { id, secret } = await world.shared("trigger", () => saveTrigger(world, "signed"));
    const { status } = await (
      await import("../../support/triggers")
    ).postSigned(`${world.url}/api/hooks/${id}`, secret, payload(n));
    return { ok: status === 202, status };
  });

const shows = ({ events }, part, length) =>
  JSON.stringify(events.find(({ type }) => type === "approval.requested").request[part]).includes(x(length));

async function compared({ run, get }, turns, fields) {
  const [a, b] = [await run([], fields), await run(turns, fields)];
  return get("runs.compare", { a: a.runId, b: b.runId });
}

const proposal = call("propose", { contract: "objective: x\nacceptance: [{ file: a }]" });
const mayReadOn = (turn, files) =>
  inside(async (n, { post, provider, lastRequest, site }) => {
    await post("contracts.draft", {
      request: "a",
      source: site.repository(files(n)),
      model: provider([turn(n), proposal]),
    });
    return !lastRequest().includes("all that one draft allows");
  });

const forgeApi = (ask) =>
  served(async (n, { service, host }) => {
    const { apiOf } = await import("@/server/forge/api");
    const manners = { title: "The forge", root: service, headers: {}, pageSize: {}, rateLimitMs() {} };
    const api = apiOf({ token: "token", way: { env: {}, allowHosts: [host] } }, manners);
    return unless(/lists over|is over|did not answer.* in 30 s/, () => ask(api, n));
  });

const hostIsDown = async () => new (await import("@/server/forge/errors")).ForgeError("It is down.", { retry: true });

const delivered = (fields) =>
  quick((n) =>
    parseContract(
      JSON.stringify({ objective: "x", workspace: { source: "." }, deliver: { to: "pull_request", ...fields(n) } }),
    ),
  );
const question = (make) => argument(async () => (await import("@/server/gateway/tools/ask-human")).askHumanTool, make);

const pinged = async ({ shared, post, service }) =>
  post(
    "webhooks.ping",
    await shared("pinged", async () => {
      const { id } = await post("webhooks.create", { url: `${service}/slow/200`, events: ["dial.lowered"] });
      return { id };
    }),
  );

export const SERVER = [
  ...page("api", "API", [
    row("A request", "api/http/trpc-route#MAX_BODY_BYTES", "bytes", "413", body("/api/v1/projects/set-limits")),
    row(
      "Calls in a tRPC batch",
      "api/http/trpc-route#MAX_BATCH",
      "",
      "400",
      served(async (n, { send }) => (await send(`/api/trpc/${many(n, () => "runs.list")}?batch=1`)).ok),
    ),
    row(
      "A request's URL, and the names and values of its headers",
      16_383,
      "bytes",
      "431",
      served(async (n, { url }) => {
        const socket = connect(new URL(url).port, "127.0.0.1");
        socket.write(`GET ${padded("/api/health?", n - "Hostlocalhost".length)} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
        const [answer] = await once(socket, "data");
        socket.destroy();
        return !String(answer).startsWith("HTTP/1.1 431");
      }),
    ),
    refused(
      "Items of a page (50 by default)",
      "api/inputs#MAX_PAGE",
      "",
      served((limit, { get }) => get("runs.list", { limit })),
    ),
    refused(
      "A reason or an answer",
      4000,
      "characters",
      passesInput("approvals.decide", (n) => ({ id: "apr_none", decision: "deny", reason: x(n) }), /no approval/),
    ),
    refused(
      "An idempotency key",
      200,
      "characters",
      served((n, { run }) => run([], {}, { idempotencyKey: x(n) })),
    ),
    row(
      "Sending one request, such as an upload",
      "api/http/listen#REQUEST_TIMEOUT_MS",
      "ms",
      "408",
      untested("Node keeps this time in native code, where no probe can move the clock"),
    ),
    refused(
      "An id",
      100,
      "characters",
      input("runs.get", (n) => ({ runId: x(n) })),
    ),
    refused(
      "A path, a source or a model's id",
      4096,
      "characters",
      input("contracts.propose", (n) => ({ source: x(n) })),
    ),
  ]),
  ...page("access", "Access", [
    rate("Calls by one person or token (`BELAY_RATE_CALLS`)", "calls"),
    rate("Those that are not a GET (`BELAY_RATE_POSTS`)", "posts"),
    rate("Tries to sign in or join from one address (`BELAY_RATE_SIGN_INS`)", "signIns"),
    rate("Webhooks and forge events from one address (`BELAY_RATE_HOOKS`)", "hooks"),
    refused(
      "An organisation's name",
      60,
      "characters",
      posts("organisations.create", (n) => ({ name: x(n) })),
    ),
    refused(
      "Organisations",
      "auth/organisations#MAX_ORGANISATIONS",
      "",
      count("organisations.create", (n) => ({ name: `o${n}` }), listed("organisations.list")),
    ),
    refused(
      "Invitations of an organisation",
      "auth/invitations#MAX_INVITATIONS",
      "",
      count(
        "invitations.create",
        (n) => ({ email: `reviewer${n}@example.test`, role: "viewer" }),
        listed("invitations.list"),
      ),
    ),
    refused(
      "A token's name",
      100,
      "characters",
      posts("tokens.create", (n) => ({ name: x(n) })),
    ),
    refused(
      "Live tokens of one maker",
      "auth/tokens#MAX_LIVE_TOKENS",
      "",
      count("tokens.create", (n) => ({ name: `t${n}` }), listed("tokens.list")),
    ),
    refused(
      "A password, which needs 8 at least",
      128,
      "characters",
      account((n) => ({ password: x(n) })),
    ),
    refused(
      "A person's name",
      100,
      "characters",
      account((n) => ({ name: x(n) })),
    ),
    row(
      "A request to `/api/auth/`",
      "api/http/auth-routes#MAX_BODY_BYTES",
      "bytes",
      "413",
      body("/api/auth/invitation"),
    ),
    row(
      "A sign-in, since its use last renewed it",
      "auth/sign-in#SIGN_IN_DAYS",
      "days",
      "It ends",
      inside(async (n, world) => {
        const { createAccount, hashOf } = await import("@/server/auth/accounts");
        const { openSignIn } = await import("@/server/auth/sign-in");
        const { database } = world.journal;
        const login = { email: `away${n}@example.test`, password: "a long password" };
        const { id } = await createAccount(database.prisma, {
          ...login,
          name: "a",
          passwordHash: await hashOf(login.password),
        });
        const { organisationId } = await finishedRun(world);
        await database.prisma.member.create({ data: { id, userId: id, organisationId, role: "viewer" } });
        const { handle, callerOf } = await openSignIn(database, "http://localhost");
        const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(login) };
        const { headers } = await handle(new Request("http://localhost/api/auth/sign-in/email", init));
        await world.pool.query("UPDATE sessions SET expires_at = expires_at - $2::interval WHERE user_id = $1", [
          id,
          `${24 * n} hours -1 minute`,
        ]);
        return (await callerOf(new Headers({ cookie: headers.get("set-cookie").split(";")[0] }))) !== undefined;
      }),
    ),
    row(
      "An invitation",
      "auth/invitations#INVITATION_DAYS",
      "days",
      "It no longer works",
      seenBy("e2e/access.test.ts", "replaced, withdrawn or overdue"),
    ),
    refused(
      "An e-mail address",
      254,
      "characters",
      slow(async (n) =>
        (await import("@/server/auth/accounts")).emailAddress.safeParse(padded("", n, "@example.test")),
      ),
    ),
  ]),
  ...page("secrets", "Secrets", [
    refused(
      "A secret's value, which is text of 6 characters at least",
      "secrets/limits#MAX_SECRET_BYTES",
      "bytes",
      quick((n) => !faultOfValue(x(n))),
    ),
    refused(
      "A secret's name, of letters, digits and `_`, with no digit first. Case counts.",
      100,
      "characters",
      posts("secrets.set", (n) => ({ name: "A".repeat(n), value: "value-of-a-limit" })),
    ),
    refused(
      "Hosts of one secret",
      "secrets/limits#MAX_HOSTS",
      "",
      posts("secrets.set", (n) => ({
        name: "B",
        value: "value-of-a-limit",
        hosts: many(n, (each) => `h${each}.example.test`),
      })),
    ),
    refused(
      "Secrets of a project",
      "secrets/limits#MAX_SECRETS",
      "",
      inProject("secrets", "secrets.set", (n) => ({ name: `S${n}`, value: `value-${n}-of-many` })),
    ),
  ]),
  ...page("approvals", "Approvals", [
    refused(
      "An agent's question",
      "gateway/tools/ask-human#MAX_CHARACTERS",
      "characters",
      slow(async (n) =>
        (await import("@/server/gateway/tools/ask-human")).askHumanTool.input.safeParse({ question: x(n) }),
      ),
    ),
    refused(
      "Answers that are taken together",
      "api/routers/approvals#MAX_ANSWERS",
      "",
      passesInput(
        "approvals.decideMany",
        (n) => ({ answers: many(n, (each) => ({ id: `apr_${each}`, decision: "approve", digest: "a" })) }),
        /no approval/,
      ),
    ),
    row(
      "The diff in an approval. Arguments are always whole.",
      "gateway/hold#PREVIEW_BYTES",
      "bytes",
      "Cut in the middle",
      within(
        0.01,
        served(async (n, world) =>
          shows(await world.run([write("a", x(n))], { approval_required: { path: "a" } }), "preview", n),
        ),
      ),
    ),
    row(
      "A dry run in an approval",
      "gateway/hold#DRY_RUN_BYTES",
      "bytes",
      "Cut in the middle",
      within(
        0.01,
        served(async (n, { run, service }) => {
          const tools = [
            {
              name: "send",
              http: { method: "POST", url: `${service}/bytes/0` },
              dry_run: { url: `${service}/bytes/${n}` },
            },
          ];
          return shows(await run([call("send", {})], { tools }), "dryRun", n);
        }),
      ),
    ),
    row(
      "The agent's words in an approval's evidence",
      "engine/approval-evidence#WORDS_BYTES",
      "bytes",
      "Cut in the middle",
      served(async (n, { run, get }) => {
        const { pendingApprovals } = await run([{ text: x(n), ...call("ask_human", { question: "Which?" }) }]);
        return JSON.stringify(await get("approvals.get", { id: pendingApprovals[0].id })).includes(x(n));
      }),
    ),
    row(
      "Files, effects and untrusted reads there, of each",
      "engine/approval-evidence#MAX_LISTED",
      "",
      "The rest are counted",
      served(async (n, { run, get }) => {
        const files = call("run_command", { command: `for n in $(seq ${n}); do echo a > limit-$n; done` });
        const { pendingApprovals } = await run([files, call("ask_human", { question: "Which?" })]);
        return (
          new Set(JSON.stringify(await get("approvals.get", { id: pendingApprovals[0].id })).match(/"limit-\d+"/g))
            .size === n
        );
      }),
    ),
    refused(
      "Requirements that a question quotes as in conflict",
      "gateway/tools/ask-human#MAX_CLAUSES",
      "",
      question((n) => ({ conflict: many(n) })),
    ),
    refused(
      "One such quote",
      "gateway/tools/ask-human#MAX_CLAUSE_CHARACTERS",
      "characters",
      question((n) => ({ conflict: ["a", x(n)] })),
    ),
  ]),
  ...page("inbox", "Inbox", [
    row(
      "An item's `title` and `gist`. The open item is whole.",
      "inbox/items#LINE_CHARACTERS",
      "characters",
      "Cut",
      served(async (n, { run, get }) => {
        const question = padded(`Q${n}`, n);
        await run([call("ask_human", { question })]);
        return (await get("inbox.list", { kind: "question" })).items.some(({ title, gist }) =>
          [title, gist].includes(question),
        );
      }),
    ),
    row(
      "Each of `inbox.counts`",
      "run/inbox#MAX_COUNTED",
      "",
      "It stops there, and the page shows 999+",
      inside(async (n, { pool, get }) => {
        await pool.query(
          `INSERT INTO inbox_items (id, organisation_id, project_id, kind, rank, since)
            SELECT 'limit' || n, organisation_id, id, 'audit', 0, now() FROM (SELECT * FROM projects LIMIT 1) AS project, generate_series(1, $1) AS n`,
          [n],
        );
        const { kinds } = await get("inbox.counts");
        await pool.query("DELETE FROM inbox_items WHERE id LIKE 'limit%'");
        return kinds.audit === n;
      }),
    ),
  ]),
  ...page("board", "Board", [
    refused(
      "Cards of a column (20 by default)",
      "run/board#MAX_CARDS",
      "",
      served((cards, { get }) => get("board.get", { cards })),
    ),
    row(
      "Unfinished runs, unreviewed runs and open deliveries that the board reads, of each",
      "run/board#MAX_READ",
      "",
      "The newest are read, and `isPartial` is set",
      served(async (n, { shared, post, get, model }) => {
        const project = "board";
        const start = await shared(project, async () => {
          await post("projects.create", { name: project });
          await post("holds.pause", { project });
          const contract = JSON.stringify({ objective: "x", agent: { model: model([finish]) } });
          return counting(() => post("runs.start", { project, contract }));
        });
        await start(n);
        return !(await get("board.get", { project })).isPartial;
      }),
    ),
  ]),
  ...page("control", "Control", [
    refused(
      "A message to a run",
      "run/control#MAX_MESSAGE_CHARACTERS",
      "characters",
      served(async (n, { run, post }) =>
        post("runs.message", { runId: (await run([call("ask_human", { question: "Which?" })])).runId, message: x(n) }),
      ),
    ),
    refused(
      "Messages to one run",
      "journal/control#MAX_MESSAGES",
      "",
      served(
        counting(async (n, world) =>
          world.post("runs.message", { runId: (await waiting(world)).runId, message: `m${n}` }),
        ),
      ),
    ),
    row(
      "Differing tests that a comparison lists",
      "receipt/comparison#MAX_DIFFERING_TESTS",
      "",
      "The first are listed",
      served(async (n, world) => {
        const run = `echo 1..${n}; seq -f "$(test -e a || echo 'not ')ok - t%g" ${n}`;
        return (await compared(world, [write("a", "a")], { acceptance: { run, report: "tap" } })).tests.length === n;
      }),
    ),
    row(
      "The diff between two results",
      "engine/compare#MAX_PATCH_MB * 1e6",
      "bytes",
      "The comparison says so, and shows the rest",
      within(
        0.01,
        served(async (n, world) => "patch" in (await compared(world, [shell(`${printing(n)} > a`)])).resultDiff),
      ),
    ),
  ]),
  ...page("review", "Review", [
    refused(
      "Comments of a review",
      "run/follow-up#MAX_COMMENTS",
      "",
      served(
        counting(async (n, world) =>
          world.post("reviews.comment", { runId: (await finished(world)).runId, text: `c${n}` }),
        ),
      ),
    ),
    refused(
      "Their text together",
      "run/follow-up#MAX_COMMENTS_CHARACTERS",
      "characters",
      seenBy("e2e/receipt-review.test.ts", "refuses more than a follow-up can take"),
    ),
    refused(
      "Live links to a receipt",
      "auth/receipt-links#MAX_LIVE_LINKS",
      "",
      served(counting(async (_, world) => world.post("receipts.share", { runId: (await finished(world)).runId }))),
    ),
    refused(
      "A link's lifetime",
      "api/routers/receipt-links#MAX_SECONDS * 1000",
      "ms",
      input("receipts.share", (n) => ({ expiresInSeconds: Math.ceil(n / 1000) })),
    ),
    refused(
      "The time that a review reports",
      "api/inputs#MAX_REVIEW_MS",
      "ms",
      input("runs.requestChanges", (activeMs) => ({ activeMs })),
    ),
    refused(
      "The text of a search for receipts",
      200,
      "characters",
      input("receipts.search", (n) => ({ text: x(n) })),
    ),
    row(
      "A receipt's text that is searched",
      "search/entry#MAX_TEXT_CHARACTERS",
      "characters",
      "The rest is not found",
      within(
        0.01,
        served(async (n, { run, get }) => {
          const text = `wanted${n}`;
          for (const objective of [`${"a ".repeat(n / 2)}${text}`, `${text} follows`]) await run([], { objective });
          const found = () => get("receipts.search", { text }).then(({ items }) => items.length);
          // Receipts are filed in the order of their runs.
          return (await (await import("../../support/site")).until(found)) === 2;
        }),
      ),
    ),
  ]),
  ...page("autonomy", "Autonomy", [
    refused(
      "A kind of work, of letters, digits, `-` and `_` in any case",
      40,
      "characters",
      quick((n) => readWorkKind(x(n))),
    ),
    refused(
      "Dials of a project",
      "run/dial#MAX_DIALS",
      "",
      inProject("dials", "autonomy.set", (n) => ({ kind: `k${n}`, audit: 50 })),
    ),
    refused(
      "Each list of a dial",
      "api/routers/autonomy#MAX_LISTED",
      "items",
      dial((n) => ({ paths: many(n) })),
    ),
    refused(
      "`share` and `audit`, from 1",
      100,
      "",
      dial((audit) => ({ audit })),
    ),
    refused(
      "`maxFiles`",
      10_000,
      "",
      dial((maxFiles) => ({ maxFiles })),
    ),
    refused(
      "`maxLines`",
      1_000_000,
      "",
      dial((maxLines) => ({ maxLines })),
    ),
    refused(
      "A tool's cap for a run",
      1000,
      "",
      dialTool((perRun) => ({ perRun })),
    ),
    refused(
      "A tool's cap for a day",
      100_000,
      "",
      dialTool((perDay) => ({ perDay })),
    ),
    row(
      "A diff that the dial accepts",
      "automation/autonomy/decide#MAX_PATCH_BYTES",
      "bytes",
      "A person reviews it",
      inside(async (n, world) => {
        const { readCase } = await import("@/server/automation/autonomy/decide");
        const run = await finishedRun(world);
        const patch = await world.journal.blobs.put(
          Buffer.from(padded("diff --git a/a b/a\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+", n, "\n")),
        );
        const { lines } = await readCase(world.journal, { ...run, finished: { ...run.finished, patch } });
        return lines !== null;
      }),
    ),
    row(
      "The dial's reasons that are kept for one run",
      "automation/autonomy/eligibility#MAX_REASONS",
      "",
      "The rest are left out",
      slow(async (n) => {
        const { obstaclesOf } = await import("@/server/automation/autonomy/eligibility");
        const run = { isVerified: true, personsSentences: many(n), paths: [], digests: [], risks: [] };
        return obstaclesOf(run, { paths: [], exclude: [] }).length === n;
      }),
    ),
  ]),
  ...page("drafting", "Drafting", [
    refused(
      "The request for a draft",
      8000,
      "characters",
      draft((n) => ({ request: x(n) })),
    ),
    refused(
      "Answers for a draft",
      "api/routers/contracts#MAX_ANSWERS",
      "",
      draft((n) => ({ answers: many(n, () => ({ answer: "a" })) })),
    ),
    refused(
      "One such answer",
      4000,
      "characters",
      draft((n) => ({ answers: [{ answer: x(n) }] })),
    ),
    row(
      "The time for a draft",
      "drafting/draft#MAX_MINUTES * 60_000",
      "ms",
      "There is no draft",
      inside((n, { post, model }) =>
        unless(/took more than/, () =>
          taking(n, /inTime/, () =>
            post("contracts.draft", { request: "a", model: model([{ ...proposal, delay_ms: 100 }]) }),
          ),
        ),
      ),
    ),
    ...[
      [
        "Replies for a draft",
        "converse#MAX_TURNS",
        (n) => many(n - 1, (each) => call("read_file", { path: `f${each}` })),
      ],
      [
        "Proposals for a draft",
        "sitting#MAX_PROPOSALS",
        (n) => many(n - 1, (each) => call("propose", { contract: `wrong${each}: a` })),
      ],
    ].map(([what, figure, before]) =>
      row(
        what,
        `drafting/${figure}`,
        "",
        "There is no draft",
        served((n, { post, model }) => {
          return post("contracts.draft", { request: "a", model: model([...before(n), proposal]) });
        }),
      ),
    ),
    refused(
      "Questions of a draft",
      "drafting/tools#MAX_QUESTIONS",
      "",
      slow(async (n) =>
        (await import("@/server/drafting/tools")).TOOLS.propose.safeParse({
          contract: "a",
          questions: many(n, () => ({ question: "a", assumed: "a" })),
        }),
      ),
    ),
    row(
      "Reading for a draft",
      "drafting/sitting#MAX_READS",
      "calls",
      "The model is told to propose",
      mayReadOn(
        (n) => together(...reads(n)),
        () => ({ a: "a" }),
      ),
    ),
    row(
      "What is read for a draft",
      "drafting/sitting#MAX_READ_CHARACTERS",
      "characters",
      "The model is told to propose",
      within(
        0.1,
        mayReadOn(
          () => together(...reads(11)),
          (n) => keyed(10, (each) => [`f${each}`, `${x(99)}\n`.repeat(n / 1000)]),
        ),
      ),
    ),
    refused(
      "Drafts at once, in each server process",
      "drafting/draft#MAX_AT_ONCE",
      "",
      served(async (n, { post, model }) => {
        const drafts = many(n, () =>
          post("contracts.draft", { request: "a", model: model([{ ...proposal, delay_ms: 1500 }]) }),
        );
        await Promise.allSettled(drafts);
        return Promise.all(drafts);
      }),
    ),
  ]),
  ...page("triggers", "Triggers", [
    refused(
      "A trigger's text",
      "automation/triggers/limits#MAX_TRIGGER_CHARACTERS",
      "characters",
      trigger((n) => padded(`${JSON.stringify(TRIGGER)} #`, n)),
    ),
    refused(
      "A trigger's expression",
      "policy/conditions/check#MAX_CONDITION_LENGTH",
      "characters",
      trigger((n) => JSON.stringify({ ...TRIGGER, when: condition(n) })),
    ),
    row(
      "A webhook's body",
      "automation/triggers/limits#MAX_WEBHOOK_BYTES",
      "bytes",
      "413",
      signed((n) => padded('{"a":"', n, '"}')),
    ),
    row("Its nesting", "automation/triggers/limits#MAX_PAYLOAD_DEPTH", "levels", "400", signed(nested)),
    row(
      "A forge's event",
      "automation/triggers/limits#MAX_FORGE_EVENT_BYTES",
      "bytes",
      "413",
      body("/api/hooks/forges/none"),
    ),
    row(
      "Waiting firings of a trigger",
      "automation/triggers/limits#MAX_WAITING",
      "",
      "429",
      served(async (n, world) => {
        const { until } = await import("../../support/site");
        const fire = () => world.post("triggers.fire", { name: "queued" });
        const queue = await world.shared("queue", async () => {
          await saveTrigger(world, "queued", { overlap: "queue" });
          await fire();
          await until(
            async () => (await world.get("firings.list", { trigger: "queued", status: "started" })).items.length,
          );
          return counting(fire);
        });
        await queue(n).finally(() => n % 2 && world.post("triggers.remove", { name: "queued" }));
      }),
    ),
    refused(
      "Triggers of a project",
      "automation/triggers/limits#MAX_TRIGGERS",
      "",
      served(counting((n, world) => saveTrigger(world, `t${n}`), listed("triggers.list"))),
    ),
    row(
      "Tries of a firing while a host is down, over about five hours",
      "automation/triggers/limits#MAX_TRIES",
      "",
      "It fails",
      slow(async (n) => {
        const { afterFailure } = await import("@/server/automation/triggers/start-firing");
        const error = await hostIsDown();
        return many(n - 1).every((_, failures) => afterFailure({ firing: { failures } }, error).status === "waiting");
      }),
    ),
    row(
      "A trigger's history, and a webhook's ids",
      "automation/triggers/limits#KEEP_FIRINGS_DAYS",
      "days",
      "Deleted. Waiting and failed firings stay, and a forge's lose only their event.",
      inside(async (n, world) => {
        const { sweepFirings } = await import("@/server/automation/triggers/sweep");
        const { id } = await world.shared("trigger", () => saveTrigger(world, "old"));
        await world.pool.query(
          `INSERT INTO trigger_firings (id, organisation_id, project_id, trigger_id, key, kind, subject, facts, status, created_at)
            SELECT $1, organisation_id, project_id, id, $1, 'webhook', '', '{}', 'skipped', now() - $3::interval FROM triggers WHERE id = $2`,
          [`old${n}`, id, `${n} days -1 minute`],
        );
        await sweepFirings(world.pool, new AbortController().signal);
        return (await world.pool.query("SELECT FROM trigger_firings WHERE id = $1", [`old${n}`])).rowCount === 1;
      }),
    ),
  ]),
  ...page("webhooks", "Webhooks", [
    refused(
      "An endpoint's URL",
      "webhooks/limits#MAX_URL_CHARACTERS",
      "characters",
      endpoint((n, service) => ({ url: padded(`${service}/bytes/0?`, n) })),
    ),
    refused(
      "An endpoint's name",
      100,
      "characters",
      endpoint((n) => ({ name: x(n) })),
    ),
    refused(
      "An endpoint's recipients",
      "webhooks/limits#MAX_RECIPIENTS",
      "",
      passesInput(
        "webhooks.update",
        (n) => ({ id: "none", recipients: many(n, (each) => `reviewer${each}@example.test`) }),
        /no endpoint/,
      ),
    ),
    refused(
      "The overlap of two secrets. A second rotation ends the first one's.",
      "webhooks/limits#MAX_OVERLAP_HOURS",
      "hours",
      passesInput("webhooks.rotateSecret", (overlapHours) => ({ id: "none", overlapHours }), /no endpoint/),
    ),
    refused(
      "Endpoints of an organisation",
      "webhooks/limits#MAX_ENDPOINTS",
      "",
      served(
        counting((n, { post, service }) =>
          post("webhooks.create", { url: `${service}/bytes/${n}`, events: ["dial.lowered"] }),
        ),
      ),
    ),
    row(
      "A worker's attempts at once to one endpoint",
      "../workers/courier#MAX_IN_HAND_PER_ENDPOINT",
      "",
      "The rest wait",
      seenBy("e2e/webhooks.test.ts", "past an endpoint that hangs"),
    ),
    row(
      "A worker's attempts at once in all",
      "../workers/courier#MAX_IN_HAND",
      "",
      "The rest wait",
      inside(async (n, world) => {
        const { until } = await import("../../support/site");
        const { id: ping } = await pinged(world);
        const ids = [];
        for (const each of many(17))
          ids.push(
            (
              await world.post("webhooks.create", {
                url: `${world.service}/crowd/${n}?${each}`,
                events: ["dial.lowered"],
              })
            ).id,
          );
        await copyRow(
          world,
          "webhook_deliveries",
          ping,
          n,
          `jsonb_build_object('endpoint_id', ('{${ids}}'::text[])[n % 17 + 1], 'status', 'pending', 'attempts', 0, 'due_at', now())`,
        );
        const where = { delivery: { endpointId: { in: ids } }, number: 1, ok: { not: null } };
        const attempts = await until(async () => {
          const ended = await world.journal.database.prisma.webhookAttempt.findMany({ where });
          return ended.length === n && ended;
        });
        for (const id of ids) await world.post("webhooks.remove", { id });
        return attempts.every(({ ok }) => ok);
      }),
    ),
    row(
      "The log of deliveries",
      "webhooks/limits#KEEP_DELIVERIES_DAYS",
      "days",
      "Deleted",
      seenBy("e2e/webhooks.test.ts", "interval '31 days'"),
    ),
    row(
      "Attempts of a delivery that the log shows",
      "webhooks/limits#MAX_ATTEMPTS_SHOWN",
      "",
      "It shows the last",
      inside(async (n, world) => {
        const { id } = await pinged(world);
        await world.pool.query(
          "INSERT INTO webhook_attempts (delivery_id, number, detail) SELECT $1, generate_series(2, $2), 'earlier'",
          [id, n],
        );
        return (await world.get("deliveries.get", { id })).log.length === n;
      }),
    ),
    row(
      "One attempt of a delivery",
      "webhooks/limits#ATTEMPT_TIMEOUT_MS",
      "ms",
      "It is tried again later",
      inside(
        async (n, world) => !JSON.stringify(await taking(n, /exchangeVia/, () => pinged(world))).includes(" in 15 s"),
      ),
    ),
  ]),
  ...page("forges", "Forges", [
    ...[
      ["Gitea", "gitea"],
      ["GitHub", "github"],
      ["GitLab", "gitlab"],
    ].map(([name, kind]) =>
      row(
        `The body of a pull request, issue or comment on ${name}`,
        `forge/${kind}/client#BODY_LIMIT`,
        "characters",
        "Cut in the middle, and it says so",
        seenBy("server/forge/conformance.test.ts", "cuts what is too long"),
      ),
    ),
    row(
      "A title on a forge",
      "forge/fit#MAX_TITLE",
      "characters",
      "Cut",
      quick((n) => fitTitle(x(n)) === x(n)),
    ),
    row(
      "A forge's list, in pages of 100 items, or 50 on Gitea",
      "forge/api#MAX_PAGES",
      "pages",
      "The step fails",
      forgeApi((api, n) => api.list(`/pages/${n}`, z.any())),
    ),
    row(
      "One answer of a forge",
      "forge/api#MAX_REPLY_BYTES",
      "bytes",
      "The step fails",
      forgeApi((api, n) => api.get(`/json/${n}`, z.string())),
    ),
    row(
      "The token's issues that are searched for one that Belay may have opened",
      "forge/github/client#ISSUE_PAGES * 100",
      "",
      "Older ones are not seen",
      inside(async (n, { service, host }) => {
        const { githubClient } = await import("@/server/forge/github/client");
        const forge = githubClient({
          url: `${service}/issues/${n}`,
          repository: "a/a",
          token: "token",
          way: { env: {}, allowHosts: [host] },
        });
        return (await forge.findIssue("<1>")) !== undefined;
      }),
    ),
    row(
      "One request to a forge",
      "forge/api#TIMEOUT_MS",
      "ms",
      "It is tried again later",
      forgeApi((api, n) => taking(n, /exchangeVia/, () => api.get("/slow/200", z.any()))),
    ),
    refused(
      "Connections of a project",
      "project/forges#MAX_FORGES",
      "",
      inside(async (n, world) => {
        const { requireRoom } = await import("@/server/forge/manage");
        const { database } = world.journal;
        const project = await newProject(world, `forges ${n}`);
        await database.prisma.forgeConnection.createMany({
          data: many(n - 1).map((name) => connection(project, name)),
        });
        await requireRoom({ database, ...project }, "last", connection(project, "last"));
      }),
    ),
    refused(
      "Target branches of a connection",
      "project/forges#MAX_TARGETS",
      "",
      input("forges.add", (n) => ({ targets: many(n) })),
    ),
    refused(
      "A connection's token",
      4000,
      "characters",
      input("forges.add", (n) => ({ token: x(n) })),
    ),
  ]),
  ...page("delivery", "Delivery", [
    refused(
      "`rounds` of rebasing",
      "contract/deliver#MAX_ROUNDS",
      "",
      delivered((rounds) => ({ rounds })),
    ),
    refused(
      "A branch's name",
      "contract/deliver#MAX_BRANCH_CHARACTERS",
      "characters",
      delivered((n) => ({ target: x(n) })),
    ),
    refused(
      "Deliveries of one run",
      "automation/delivery/request#MAX_DELIVERIES_OF_A_RUN",
      "",
      served(
        counting(async (_, world) => {
          const { until } = await import("../../support/site");
          const { runId } = await world.shared("delivered", () =>
            world.run([write("b", "b")], { files: { a: "a" }, acceptance: { file: "b" } }),
          );
          const request = () => world.post("delivery.request", { runId, to: "patch" });
          await until(() => request().catch((error) => !/under way/.test(error.message) && Promise.reject(error)));
        }),
      ),
    ),
    row(
      "Tries of a delivery while its forge is down",
      "automation/delivery/advance#MAX_FAILURES",
      "",
      "A person is asked",
      slow(async (n) => {
        const { afterFailure } = await import("@/server/automation/delivery/advance");
        const moves = [];
        const job = { signal: {}, hasBegun: true, delivery: { ask: {} }, move: async ({ kind }) => moves.push(kind) };
        for (let failures = 0; failures < n - 1; failures++)
          await afterFailure({ ...job, row: { failures } }, await hostIsDown());
        return !moves.includes("blocked");
      }),
    ),
    row(
      "Follow-ups that start unasked",
      "automation/delivery/follow-up#MAX_FOLLOW_UPS",
      "",
      "A person is asked",
      inside(async (n, world) => {
        const { answerComments } = await import("@/server/automation/delivery/follow-up");
        const forge = {
          reviewComments: async () => [{ id: "a", kind: "review", author: "a", body: "Again." }],
          canWrite: async () => true,
        };
        const followUps = many(n - 1, () => ({ because: "comment" }));
        const delivery = { ask: { kind: "result", terms: {} }, request: {}, comments: [], followUps };
        const job = {
          ...world,
          delivery,
          forge: async () => ({ forge }),
          stageStatus: async () => "pending",
          async move() {},
        };
        return unless(/most that start unasked/, async () => answerComments(job, { run: await finishedRun(world) }, 1));
      }),
    ),
    row(
      "Labels of an issue that a stage opens",
      "automation/delivery/stage-requests#MAX_LABELS",
      "",
      "The stage fails",
      inside(async (n, world) => {
        const { askOf } = await import("@/server/automation/delivery/stage-requests");
        return askOf(
          world.journal,
          { kind: "open_issue", options: {}, inputs: { labels: many(n) } },
          await finishedRun(world),
          [],
        );
      }),
    ),
    row(
      "Watching a target for reverts, after its last merge",
      "automation/delivery/watches#WATCH_DAYS",
      "days",
      "It ends",
      inside(async (n, world) => {
        const { claimWatches, watchTarget } = await import("@/server/automation/delivery/watches");
        const row = await newProject(world, `watch ${n}`);
        const { id } = await world.journal.database.prisma.forgeConnection.create({ data: connection(row, "a") });
        const delivery = { end: { kind: "merged", commit: "a" }, place: { connectionId: id, target: "main" } };
        // Never committed, so that the worker does not look at this forge.
        const pool = await world.pool.connect();
        try {
          await pool.query("BEGIN");
          await watchTarget({ journal: { database: { pool } }, row, delivery });
          await pool.query("UPDATE watched_targets SET due_at = 'epoch', until = until - $1::interval", [
            `${n} days -1 minute`,
          ]);
          await claimWatches({ database: { pool } }, 1);
          return (await pool.query("SELECT FROM watched_targets WHERE due_at > now()")).rowCount === 1;
        } finally {
          pool.release(true);
        }
      }),
    ),
    row(
      "Commits of the target that are searched for them",
      "automation/delivery/remote#HISTORY_DEPTH",
      "",
      "Older ones are not seen",
      slow((n) =>
        inFolder({}, async (folder) => {
          const { Remote } = await import("@/server/automation/delivery/remote");
          const git = (args, input) => `${execFileSync("git", args.split(" "), { cwd: folder, input })}`.trim();
          git("init --bare --quiet forge");
          git(
            "-C forge fast-import --quiet",
            "commit refs/heads/main\ncommitter a <a@belay.invalid> 0 +0000\ndata 1\na\n".repeat(n),
          );
          const remote = new Remote(
            { env: {}, allowHosts: [] },
            { remote: () => ({ url: `file://${folder}/forge` }) },
            folder,
          );
          return (await remote.history("main", git("-C forge rev-parse main"))).length === n;
        }),
      ),
    ),
  ]),
  ...page("signing", "Signing", [
    row(
      "An envelope",
      "signing/envelope#MAX_ENVELOPE_BYTES",
      "bytes",
      "Not valid",
      served(async (n, world) => {
        const envelope = (await world.site.belay("receipt", (await finished(world)).runId, "--dsse")).stdout;
        const key = (await world.site.belay("key")).stdout;
        return inFolder(
          { envelope: envelope.padStart(n) },
          async (folder) => (await world.site.belay("verify", `${folder}/envelope`, `--key=${key}`)).code === 0,
        );
      }),
    ),
    refused(
      "A file of keys",
      "signing/key-text#MAX_KEY_FILE_BYTES",
      "bytes",
      slow((n) =>
        inFolder({ key: x(n) }, async (folder) =>
          (await import("@/server/signing/key-text")).keyText(`${folder}/key`, "--key"),
        ),
      ),
    ),
    ...[
      ["The contract's text", "contract"],
      ["One event", "event"],
      ["One blob", "blob"],
    ].map(([what, kind]) =>
      refused(
        `${what} in a bundle`,
        `signing/frames#MAX_FRAME_BYTES.${kind}`,
        "bytes",
        slow(async (n) => (await import("@/server/signing/frames")).frame(kind, new Uint8Array(n))),
      ),
    ),
    row(
      "The events of one run in a bundle",
      "engine/bundle-open#MAX_JOURNAL_MB * 2 ** 20",
      "bytes",
      "Not valid",
      slow(async (n) => {
        const { readChain } = await import("@/server/engine/bundle-open");
        // The events share one buffer, and the last has the odd bytes.
        const bytes = Buffer.from('"prev":"a"'.padEnd(2 ** 21));
        const sizes = [...many(Math.floor(n / 2 ** 20) - 1, () => 2 ** 20), 2 ** 20 + (n % 2 ** 20)];
        const events = sizes.map((size) => ({ digest: "a", bytes: bytes.subarray(0, size) }));
        return unless(/over the limit/, () =>
          readChain(
            { take: async () => events.shift() },
            { runId: "a", journalHead: { seq: sizes.length, hash: "a" } },
          ),
        );
      }),
    ),
  ]),
  // Last, because other probes make projects.
  ...page("budgets", "Budgets", [
    refused(
      "A project's name, of ASCII letters, digits, spaces, `.`, `_` and `-`, unique in any case",
      60,
      "characters",
      inside((n, { post }) => post("projects.create", { name: x(n) })),
    ),
    refused(
      "A cap, above 0",
      "api/routers/projects#MAX_CAP_USD",
      "USD",
      inside((dailyUsd, { post }) => post("projects.setLimits", { project: x(60), dailyUsd })),
    ),
    refused(
      "A project's concurrency",
      "api/routers/projects#MAX_CONCURRENCY",
      "",
      inside((concurrency, { post }) => post("projects.setLimits", { project: x(60), concurrency })),
    ),
    refused(
      "Projects of an organisation",
      "auth/projects#MAX_PROJECTS",
      "",
      count("projects.create", (n) => ({ name: `p${n}` }), listed("projects.list")),
    ),
  ]),
];
