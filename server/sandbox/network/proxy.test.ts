import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openSession, serve } from "../testing/fixtures";
import { hostRules } from "@/server/outbound/host-rules";
import { Handover } from "../registries/handover";
import { HostProxy } from "./proxy";
import { RegistryDesk } from "./registry-desk";
import { MAX_VISITS, Visits } from "./visits";

async function proxyFor(hosts: string[], allowHosts: string[], env = {}) {
  const lookedUp: string[] = [];
  const resolve = async (host: string) => (lookedUp.push(host), ["127.0.0.1"]);
  const proxy = new HostProxy(
    { rules: hostRules({ hosts }, [], allowHosts), env, resolve },
    new RegistryDesk(new Handover("/s")),
  );
  const path = await proxy.listen();
  onTestFinished(() => proxy.close());
  const send = (request: string) => {
    const socket = connect(path);
    socket.write(request);
    return text(socket);
  };
  return { proxy, send, lookedUp };
}

const get = (url: string) => `GET ${url} HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n\r\n`;
const tunnel = (authority: string) => `CONNECT ${authority} HTTP/1.1\r\n\r\n${get("/inside")}`;
const echo = () => serve((request, response) => response.end(`saw ${request.headers.host}${request.url}`));

test("forwards plain HTTP and tunnels to the address that it checked", async () => {
  const host = `a.test:${(await echo()).port}`;
  const { proxy, send, lookedUp } = await proxyFor(["a.test"], ["a.test"]);
  expect(await send(get(`http://${host}/x?y`))).toContain(`saw ${host}/x?y`);
  expect(await send(tunnel(host))).toContain("saw other.test/inside");
  expect(lookedUp).toEqual(["a.test", "a.test"]);
  expect(proxy.takeVisits()).toEqual([{ host, allowed: true }]);
  expect(proxy.takeVisits()).toEqual([]);
});

test("refuses an unlisted host without looking it up, and says how to allow it", async () => {
  const host = `b.test:${(await echo()).port}`;
  const { proxy, send, lookedUp } = await proxyFor(["a.test"], []);
  for (const request of [get(`http://${host}/`), tunnel(host)]) {
    expect(await send(request)).toMatch(/^HTTP\/1.1 403.*workspace\.network/s);
  }
  expect(lookedUp).toEqual([]);
  expect(proxy.takeVisits()).toEqual([{ host, allowed: false, reason: expect.stringContaining("workspace.network") }]);
});

test("refuses a listed name that resolves to the loopback", async () => {
  const { send } = await proxyFor(["a.test"], []);
  expect(await send(tunnel(`a.test:${(await echo()).port}`))).toMatch(/^HTTP\/1.1 403.*BELAY_ALLOW_HOSTS/);
});

test("survives malformed requests and a server that hangs up", async () => {
  const { port } = await serve((request) => request.socket.resetAndDestroy());
  const { send } = await proxyFor(["a.test"], ["a.test"]);
  for (const request of ["\0\0\r\n\r\n", get("/"), get("ftp://a.test/"), tunnel("a.test:99999")]) {
    expect(await send(request)).toMatch(/^HTTP\/1.1 400/);
  }
  expect(await send(get(`http://a.test:${port}/`))).toBe("");
  expect(await send(tunnel(`a.test:${port}`))).toMatch(/^HTTP\/1.1 200/);
});

test("bounds its record of refusals without losing allowed visits", async () => {
  const { port } = await echo();
  const { proxy, send } = await proxyFor(["a.test"], ["a.test"]);
  for (let index = 0; index < MAX_VISITS + 5; index++) await send(tunnel(`n${index}.test:${port}`));
  await send(tunnel(`a.test:${port}`));
  expect(proxy.takeVisits()).toHaveLength(MAX_VISITS + 1);
});

test("admits no host that it has no room to record", () => {
  const visits = new Visits();
  for (let index = 0; index < MAX_VISITS; index++) visits.allow(`n${index}.test:443`);
  expect([visits.allow("n0.test:443"), visits.allow("late.test:443")]).toEqual([true, false]);
});

test("goes through the operator's own proxy, with its login", async () => {
  const upstream = await serve((request, response) =>
    response.end(`${request.url} ${request.headers["proxy-authorization"]}`),
  );
  upstream.server.on("connect", async (request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    await once(socket, "data");
    socket.end(`${request.url} ${request.headers["proxy-authorization"]}`);
  });
  const url = `http://me:p%40ss@127.0.0.1:${upstream.port}`;
  const { send } = await proxyFor(["a.test"], ["a.test"], { http_proxy: url, HTTPS_PROXY: url });
  expect(await send(get("http://a.test/x"))).toContain(`http://a.test/x Basic ${btoa("me:p@ss")}`);
  expect(await send(tunnel("a.test:443"))).toContain(`a.test:443 Basic ${btoa("me:p@ss")}`);
});

test("a sandbox reaches the host's loopback only where the contract and the operator both allow it", async () => {
  const host = `127.0.0.1:${(await echo()).port}`;
  const script = `node -e 'fetch("http://${host}/").then((r) => r.text()).catch(() => "no").then(console.log)' 2>/dev/null`;
  const listed = { network: { hosts: [host] } };
  const trusted = { operator: { BELAY_ALLOW_HOSTS: host } };
  expect(await (await openSession(listed)).output(script)).toBe("no\n");
  expect(await (await openSession(trusted)).output(script)).toBe("no\n");
  expect(await (await openSession({ ...listed, ...trusted })).output(script)).toBe(`saw ${host}/\n`);
});

test.each(["bubblewrap", "none"] as const)("git under %s uses the proxy and shows its refusal", async (driver) => {
  const { session, output } = await openSession({ driver, network: { hosts: ["a.test"] } });
  expect(await output("git ls-remote http://b.test/x")).toContain("Add it to workspace.network");
  expect(session.takeHostVisits()).toMatchObject([{ host: "b.test:80", allowed: false }]);
});
