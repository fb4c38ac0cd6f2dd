import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { exchange, guardedFetch, type Request, type Way } from "./exchange";
import { serve, type TestServer } from "./testing/serve";

const wayTo = (...servers: TestServer[]): Way => ({
  env: {},
  allowHosts: servers.flatMap(({ host, port }) => [host, `api.test:${port}`]),
  resolve: async () => ["127.0.0.1"],
});

function ask(url: string, way: Way, more: Partial<Request> = {}) {
  const signal = new AbortController().signal;
  return exchange({ url, method: "GET", headers: {}, timeoutMs: 20_000, maxBytes: 1000, signal, ...more }, way);
}

const redirect = (response: ServerResponse, location: string, status = 302) =>
  response.writeHead(status, { location }).end();

test("sends a request to the address that it checked, and looks the name up once", async () => {
  const server = await serve((_request, response) => response.writeHead(201, { "X-Id": "7" }).end("made"));
  const names: string[] = [];
  const way = { ...wayTo(server), resolve: async (name: string) => (names.push(name), ["127.0.0.1"]) };
  const headers = { Host: "other.test", "Content-Length": "1" };
  const result = await ask(`http://api.test:${server.port}/a?b`, way, { method: "post", body: "é", headers });
  expect(result).toMatchObject({ reply: { status: 201, headers: { "x-id": "7" }, body: Buffer.from("made") } });
  expect(server.seen).toMatchObject([
    { method: "POST", url: "/a?b", body: "é", headers: { host: `api.test:${server.port}` } },
  ]);
  expect(names).toEqual(["api.test"]);
});

test("refuses a private address that is not listed, also behind a name or a redirect, and names no secret", async () => {
  const hidden = await serve((_request, response) => response.end());
  const open = await serve((_request, response) => redirect(response, hidden.url));
  for (const host of ["127.0.0.1", "2130706433", "api.test"]) {
    const result = await ask(`http://u:s3cret@${host}:${hidden.port}/s3cret?s3cret`, wayTo(open));
    expect(result).toMatchObject({ kind: "unsent", problem: expect.stringContaining("BELAY_ALLOW_HOSTS") });
    expect(JSON.stringify(result)).not.toContain("s3cret");
  }
  expect(await ask(open.url, wayTo(open))).toMatchObject({ kind: "lost", lasting: true });
  await expect(guardedFetch(wayTo(open))(hidden.url)).rejects.toThrow("BELAY_ALLOW_HOSTS");
  expect(hidden.seen).toEqual([]);
});

test("follows redirects of a GET only, five at most, and takes no header to another origin", async () => {
  const other = await serve((_request, response) => response.end());
  const next: Record<string, string> = { "/": "/b", "/b": other.url, "/loop": "/loop" };
  const first = await serve(({ url }, response) => redirect(response, next[url]!, 307));
  const way = wayTo(first, other);
  expect(await ask(first.url, way, { headers: { key: "k" } })).toMatchObject({ reply: { url: `${other.url}/` } });
  expect([...first.seen, ...other.seen].map(({ headers }) => headers.key)).toEqual(["k", "k", undefined]);
  expect(await ask(first.url, way, { method: "POST" })).toMatchObject({ reply: { status: 307 } });
  expect(await ask(`${first.url}/loop`, way)).toMatchObject({ problem: "it redirects over 5 times" });
  expect((await guardedFetch(way)(first.url)).url).toBe(`${first.url}/b`);
  expect(other.seen).toHaveLength(1);
});

test("tells a request that never left from one whose reply was lost, and resends neither", async () => {
  const server = await serve(({ url }, response) => {
    if (url === "/reset") response.destroy();
    if (url === "/half") response.writeHead(200, { "content-length": 9 }).write("a", () => response.destroy());
  });
  const way = wayTo(server);
  expect((await ask(`https://${server.host}`, way)).kind).toBe("unsent");
  expect((await ask(server.url, way, { headers: { a: "b\r\nc: d" } })).kind).toBe("unsent");
  expect((await ask("http://api.test", { ...way, resolve: () => new Promise(() => {}) }, { timeoutMs: 20 })).kind).toBe(
    "unsent",
  );
  expect((await ask(`${server.url}/reset`, way)).kind).toBe("lost");
  expect((await ask(`${server.url}/half`, way)).kind).toBe("lost");
  expect(server.seen.map(({ url }) => url)).toEqual(["/reset", "/half"]);
  expect(await ask(server.url, way, { timeoutMs: 1000 })).toMatchObject({
    kind: "lost",
    problem: "it gave no whole reply in 1 s",
  });
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("reads no more of a %s body than it was asked to", async (encoding, compress) => {
  const server = await serve((_request, response) => {
    response.writeHead(200, { "content-encoding": encoding }).write(compress(Buffer.alloc(200_000, "a")));
  });
  expect(await ask(server.url, wayTo(server))).toMatchObject({
    reply: { truncated: true, body: Buffer.alloc(1000, "a") },
  });
});

test("goes through the operator's proxy", async () => {
  const proxy = await serve((_request, response) => response.end());
  await ask(`http://api.test:${proxy.port}/a`, { ...wayTo(proxy), env: { HTTP_PROXY: `http://u:p@${proxy.host}` } });
  expect(proxy.seen).toMatchObject([
    { url: `http://api.test:${proxy.port}/a`, headers: { "proxy-authorization": "Basic dTpw" } },
  ]);
});

test.each(["cancel", "abort"])("guardedFetch streams a reply, and hangs up on %s", async (how) => {
  let closed: Promise<unknown> | undefined;
  const server = await serve(({ body }, response) => {
    closed = once(response, "close");
    response.write(`data: ${body}`);
  });
  const stop = new AbortController();
  const response = await guardedFetch(wayTo(server))(server.url, { method: "POST", body: "1", signal: stop.signal });
  const reader = response.body!.getReader();
  expect(Buffer.from((await reader.read()).value!).toString()).toBe("data: 1");
  if (how === "cancel") await reader.cancel();
  else await expect((stop.abort(), reader.read())).rejects.toThrow("aborted");
  await closed;
});
