import { Readable } from "node:stream";
import { describe, expect, it } from "vitest";
import { parseTools } from "@/server/contract/parse-tools";
import { serve } from "@/server/outbound/testing/serve";
import { factsOf, httpSource } from "./http-source";
import { confirmation, reconciliation, unmetPrecondition } from "./read-back";

const SECRET = "s3cret/token";
const vault = {
  reveal: async () => ({ ok: true, value: SECRET }),
  redact: (text) => text.replaceAll(SECRET, "[secret]"),
};
const { signal } = new AbortController();
const KEY = "eff_1";
const json = (status, body) => (_, response) => response.writeHead(status).end(JSON.stringify(body));

/** `fields` is given the address of the service. */
async function toolOn(answer, fields = (_url) => ({}), env = {}) {
  const server = await serve(answer);
  const { http, ...rest } = fields(server.url);
  const headers = { Authorization: "Bearer ${secrets.A}" };
  const parsed = parseTools(
    JSON.stringify({ name: "pay", http: { url: `${server.url}/pay`, headers, ...http }, ...rest }),
  );
  expect(parsed.problems).toBeUndefined();
  const [{ declaration }] = parsed.tools;
  const settings = { env, allowHosts: [server.host] };
  const needs = { settings, vault, signal, recorder: { run: { pinnedTools: [{ declaration }] } } };
  const source = httpSource(declaration, "contract", needs);
  const facts = factsOf(declaration, "contract");
  const effect = { id: KEY, args: { n: 1 }, result: { id: "a/b" } };
  return {
    seen: server.seen,
    settings,
    send: (args = {}) => source.send(facts, args, { key: KEY, signal }),
    dryRun: (args) => source.dryRun(facts, args, signal),
    unmet: (args) => unmetPrecondition(needs, facts, args),
    confirm: () => confirmation(needs, facts, effect),
    reconcile: () => reconciliation(needs, facts, effect),
  };
}

describe("a request", () => {
  it("carries the arguments as JSON, with the secret and the key", async () => {
    const tool = await toolOn(json(201, { id: 7 }));
    expect(await tool.send({ n: 1 })).toMatchObject({ outcome: "done", output: '{"id":7}', result: { id: 7 } });
    const headers = { authorization: `Bearer ${SECRET}`, "idempotency-key": KEY, "content-type": "application/json" };
    expect(tool.seen).toMatchObject([{ method: "POST", url: "/pay", body: '{"n":1}', headers }]);
  });

  it("puts a GET's other arguments in its query, and never over a fixed parameter", async () => {
    const tool = await toolOn(json(200, {}), (url) => ({
      http: { method: "get", url: `${url}/c/\${args.id}?tenant=a` },
    }));
    await tool.send({ id: "x y", tag: ["a", "b&c"], none: null });
    for (const name of ["tenant", "Tenant[]"]) {
      expect((await tool.send({ id: 1, [name]: "b" })).detail).toMatch(/not sent.*Leave that argument out/);
    }
    expect(tool.seen).toMatchObject([{ url: "/c/x%20y?tenant=a&tag=a&tag=b%26c", body: "" }]);
  });

  it("has no key in a dry run, whose arguments win over the agent's", async () => {
    const tool = await toolOn(json(200, {}), (url) => ({
      http: { headers: { Ref: "${key}", Mode: "real" } },
      success: "body.paid",
      dry_run: { url: `${url}/pay?preview=1`, args: { dry: true }, headers: { mode: "test" } },
    }));
    expect((await tool.dryRun({ n: 1, dry: false, DRY: false, preview: 0 })).outcome).toBe("done");
    expect(tool.seen).toMatchObject([{ body: '{"n":1,"dry":true}', headers: { mode: "test" } }]);
    expect(JSON.stringify(tool.seen[0].headers)).not.toMatch(/idempotency|"ref"/);
  });

  it("names its callback's address, and is not sent without one", async () => {
    const tool = await toolOn(json(202, {}), () => ({ confirm: { callback: "HOOK" } }));
    expect(await tool.send()).toMatchObject({ outcome: "failed", detail: expect.stringContaining("BELAY_PUBLIC_URL") });
    tool.settings.env.BELAY_PUBLIC_URL = "https://belay.example/";
    await tool.send();
    expect(tool.seen).toMatchObject([
      { headers: { "belay-callback-url": "https://belay.example/api/callbacks/eff_1" } },
    ]);
  });

  it("fails unsent when its private host is not listed", async () => {
    const tool = await toolOn(json(200, {}));
    tool.settings.allowHosts = [];
    expect(await tool.send()).toMatchObject({ outcome: "failed", detail: expect.stringContaining("ALLOW_HOSTS") });
    expect(tool.seen).toEqual([]);
  });
});

describe("a reply", () => {
  it("gives the outcome by its status", async () => {
    const tool = await toolOn(({ body }, response) =>
      response.writeHead(JSON.parse(body).status, { location: "/" }).end(),
    );
    const expected = { done: [200, 204], accepted: [202], failed: [404, 429, 501, 503], unclear: [303, 307, 500, 504] };
    for (const [outcome, statuses] of Object.entries(expected)) {
      for (const status of statuses) expect([status, (await tool.send({ status })).outcome]).toEqual([status, outcome]);
    }
    expect(tool.seen).toHaveLength(11);
  });

  it("must meet `success`, and is unclear when that cannot be checked", async () => {
    const tool = await toolOn(
      ({ body }, response) => response.end(body),
      () => ({ success: "body.ok && result.n == args.n" }),
    );
    expect((await tool.send({ ok: true, n: 1 })).outcome).toBe("done");
    expect((await tool.send({ ok: false, n: 1 })).outcome).toBe("failed");
    expect((await tool.send({ n: 1 })).outcome).toBe("unclear");
  });

  it("is silent when the service hangs or hangs up", async () => {
    const hangs = await toolOn(
      () => {},
      () => ({ timeout: "1s" }),
    );
    const hangsUp = await toolOn((_, response) => response.destroy());
    expect(await Promise.all([hangs.send(), hangsUp.send()])).toMatchObject([
      { outcome: "silent" },
      { outcome: "silent" },
    ]);
  });

  it("of 1 GB is dropped early, and counts by its status unless `success` needs the body", async () => {
    let written = 0;
    const chunk = Buffer.alloc(2 ** 16, "a");
    function* gigabyte() {
      for (let count = 0; count < 2 ** 14; count++, written += chunk.length) yield chunk;
    }
    const flood = (_, response) => Readable.from(gigabyte()).pipe(response);
    expect(await (await toolOn(flood, () => ({ success: "status == 200" }))).send()).toEqual({
      outcome: "done",
      detail: "The service answered 200. Its body is over 1 MiB, and was left out.",
    });
    expect((await (await toolOn(flood, () => ({ success: "!text.contains('error')" }))).send()).outcome).toBe(
      "unclear",
    );
    expect(written).toBeLessThan(2 ** 26);
  });

  it.each([
    ["Latin-1", "text/plain; charset=ISO-8859-1", Buffer.from("café", "latin1"), { output: "café" }],
    ["unlabelled Latin-1", "text/plain; charset=nonsense", Buffer.from("café", "latin1"), { output: "café" }],
    ["UTF-16", "application/json", Buffer.from('\ufeff{"a":1}', "utf16le"), { result: { a: 1 } }],
    ["binary", "x/y", Buffer.from([1, 0, 255]), { output: undefined, detail: expect.stringContaining("3 bytes") }],
    [
      "deep",
      "x/y",
      "[".repeat(1e5) + "]".repeat(1e5),
      { result: undefined, detail: expect.stringContaining("nested") },
    ],
    ["a 64-bit id", "x/y", '{"id":9007199254740993,"n":1e3}', { result: { id: "9007199254740993", n: 1000 } }],
    ["a secret", "x/y", `no: ${SECRET}`, { output: "no: [secret]", result: "no: [secret]" }],
    ["an escaped secret", "x/y", '["\\u00733cret\\/token"]', { output: '["[secret]"]', result: ["[secret]"] }],
  ])("is made usable and safe: %s", async (_, type, bytes, expected) => {
    const tool = await toolOn((_request, response) => response.setHeader("content-type", type).end(bytes));
    expect(await tool.send()).toMatchObject({ outcome: "done", ...expected });
  });
});

describe("a read-back", () => {
  const inTurn =
    (...answers) =>
    (request, response) =>
      answers.shift()(request, response);
  const toSignIn = (_, response) => response.writeHead(302, { location: "/sign-in" }).end();
  async function answersOf(look, times) {
    const answers = [];
    while (answers.length < times) answers.push((await look()).answer);
    return answers.join(" ");
  }

  it("refuses a call whose precondition fails or cannot be checked", async () => {
    const tool = await toolOn(
      inTurn(json(200, { left: 9 }), json(200, { left: 1 }), json(500, { left: 9 })),
      (url) => ({
        preconditions: [
          { require: "args.n > 0" },
          { url, require: "body.left >= args.n", reason: "Too little is left." },
        ],
      }),
    );
    expect(await tool.unmet({ n: 0 })).toMatch(/args.n > 0 does not hold/);
    expect(await tool.unmet({})).toMatch(/could not be checked/);
    expect(await tool.unmet({ n: 5 })).toBeUndefined();
    expect(await tool.unmet({ n: 5 })).toMatch(/Too little is left/);
    expect(await tool.unmet({ n: 5 })).toMatch(/could not be checked.*500/);
  });

  it("confirms by `until` or `failed`, and never by an error page", async () => {
    const says = (status, state) => json(status, { status: state });
    const tool = await toolOn(
      inTurn(says(200, "queued"), says(500, "sent"), json(200, {}), says(200, "sent"), says(200, "bounced")),
      (url) => ({
        confirm: { url: `${url}/\${result.id}`, until: "body.status == 'sent'", failed: "body.status == 'bounced'" },
      }),
    );
    expect(await answersOf(tool.confirm, 5)).toBe("open open open yes no");
    expect(tool.seen[0]).toMatchObject({
      method: "GET",
      url: "/a%2Fb",
      headers: { authorization: `Bearer ${SECRET}` },
    });
  });

  it("sends the tool's headers to no other origin, and can confirm by a 404", async () => {
    const other = await serve(json(404, {}));
    const tool = await toolOn(json(200, {}), () => ({ confirm: { url: other.url, until: "status == 404" } }));
    tool.settings.allowHosts.push(other.host);
    expect((await tool.confirm()).answer).toBe("yes");
    expect(other.seen[0].headers.authorization).toBeUndefined();
  });

  it("reconciles only on a clear answer", async () => {
    const listed = await toolOn(
      inTurn(json(404, {}), json(200, []), json(200, [{}]), json(403, []), json(200, [{ key: KEY }])),
      (url) => ({ reconcile: { url, found: "body.exists(each, each.key == key)" } }),
    );
    expect(await answersOf(listed.reconcile, 5)).toBe("no no open open yes");
    const byKey = await toolOn(inTurn(toSignIn, json(200, "Sign in"), json(200, { id: 7 })), (url) => ({
      reconcile: { url: `${url}/\${key}` },
    }));
    expect((await byKey.reconcile()).answer).toBe("open");
    expect(await byKey.reconcile()).toMatchObject({ answer: "yes", result: { id: 7 } });
  });
});

it.each([200, 404])("does not take a %i after a redirect for the outcome of an effect", async (status) => {
  const answer = ({ url }, response) => response.writeHead(url === "/pay" ? 302 : status, { location: "/in" }).end();
  const tool = await toolOn(answer, () => ({ http: { method: "GET" } }));
  expect((await tool.send()).outcome).toBe("unclear");
});
