import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startPostgresServer } from "@/server/database/testing/servers";
import { serve } from "@/server/sandbox/testing/fixtures";
import { verify } from "./testing/bench";

async function host(listener) {
  const requests = [];
  const { port } = await serve((request, response) => listener(request, response, requests.push(request)));
  return { requests, url: `http://127.0.0.1:${port}/`, env: { BELAY_ALLOW_HOSTS: `127.0.0.1:${port}` } };
}

describe("http", () => {
  test("polls until the condition holds", async () => {
    const { url, env, requests } = await host((_, response, n) =>
      response.setHeader("X-A", "b").end(JSON.stringify({ n, constructor: 1 })),
    );
    const until = "status == 200 && headers['x-a'] == 'b' && body.n + 1 == 3";
    expect((await verify({ http: { url, until, every: "100ms" } }, { env })).status).toBe("passed");
    expect(requests).toHaveLength(2);
  });

  test("fails with the reply, and names a missing key", async () => {
    const { url, env } = await host((_, response) => response.end('{"a":1}'));
    expect((await verify({ http: { url, expect: "body.b == 1" } }, { env })).said).toMatch(
      /^failed.*No such key: b.*200, with \{"a":1\}/s,
    );
  });

  test("refuses a private host that is not listed, also behind a redirect", async () => {
    const unlisted = await host((_, response) => response.end());
    const listed = await host((_, response) => response.writeHead(302, { location: unlisted.url }).end());
    for (const { url } of [unlisted, listed]) {
      expect((await verify({ http: url }, { env: listed.env })).said).toMatch(/^no_evidence.*BELAY_ALLOW_HOSTS/s);
    }
    expect(unlisted.requests).toEqual([]);
  });

  test("sends a secret to its own origin only, for the operator only, and never shows it", async () => {
    const other = await host((_, response) => response.writeHead(500).end(`${"x".repeat(465)}hush-hush-hush`));
    const own = await host((_, response) => response.writeHead(302, { location: other.url }).end());
    const env = { BELAY_ALLOW_HOSTS: "127.0.0.1", BELAY_SECRET_KEY: "hush-hush-hush" };
    const item = { http: { url: own.url, headers: { Authorization: "Bearer ${secrets.KEY}" } } };
    expect((await verify(item, { env, author: "token" })).said).toMatch(/^no_evidence.*operator/s);
    expect((await verify(item, { env: own.env })).said).toMatch(/^no_evidence.*BELAY_SECRET_KEY/s);
    const finding = await verify(item, { env });
    expect(finding.said).toMatch(/^failed.*\[secret\]/s);
    expect(JSON.stringify(finding)).not.toContain("hus");
    expect([...own.requests, ...other.requests].map(({ headers }) => headers.authorization)).toEqual([
      "Bearer hush-hush-hush",
      undefined,
    ]);
  });

  test("a body over the limit is no evidence", async () => {
    const { url, env } = await host((_, response) => response.end(Buffer.alloc(2 ** 21)));
    expect((await verify({ http: url }, { env })).said).toMatch(/^no_evidence.*over 1 MiB/s);
  });

  test("an app in the sandbox cannot redirect Belay to the host", async () => {
    const { url, env, requests } = await host((_, response) => response.end());
    const start = `node -e 'http.createServer((_, r) => r.writeHead(302, { location: "${url}" }).end()).listen(3000)'`;
    expect((await verify({ http: { url: "http://localhost:3000", start } }, { env })).said).toMatch(
      /^failed.*out of the sandbox/s,
    );
    expect(requests).toEqual([]);
  });
});

describe("sql", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgresServer();
    const client = new pg.Client(server.url);
    await client.connect();
    await client.query(`CREATE TABLE t AS SELECT 7::bigint id, 1.5 price, date '2025-03-01' AS day;
      CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'`);
    await client.end();
  });
  afterAll(() => server?.stop());
  const ask = (query, condition = "size(rows) == 1", allowed = "127.0.0.1") =>
    verify(
      { sql: { url: "${secrets.DB}", query, expect: condition } },
      { env: { BELAY_SECRET_DB: server.url, BELAY_ALLOW_HOSTS: allowed } },
    );

  test.each([
    ["SELECT wipe()", /^no_evidence.*read-only/s],
    ["WITH d AS (DELETE FROM t RETURNING 1) SELECT * FROM d", /^no_evidence.*data-modifying/s],
    ["SELECT generate_series(1, 1001)", /^no_evidence.*over 1000 rows/s],
    ["SELECT repeat('a', 5000000)", /^no_evidence.*over 4 MiB/s],
    ["SELECT * FROM t WHERE id = 8", /^failed.*0 rows/s],
  ])("never passes %s", async (query, said) => {
    expect((await ask(query)).said).toMatch(said);
  });

  test("reads rows as numbers and text", async () => {
    const condition = "rows[0].id == 7 && rows[0].price > 1 && rows[0].day == '2025-03-01'";
    expect((await ask("SELECT * FROM t;", condition)).said).toMatch(/^passed/);
  });

  test("refuses a private host that is not listed", async () => {
    expect((await ask("SELECT 1", undefined, "")).said).toMatch(/^no_evidence.*BELAY_ALLOW_HOSTS/s);
  });
});
