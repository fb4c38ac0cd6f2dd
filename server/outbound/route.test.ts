import fc from "fast-check";
import { expect, test } from "vitest";
import { hostRules, loopbackTargets, parseTarget } from "./host-rules";
import { routeTo } from "./route";

// Choosing a route opens no connection, and every name is answered here.
async function route(
  authority: string,
  { hosts = [] as string[], any = false, allow = [] as string[], answers = ["203.0.113.1"], env = {} },
) {
  const rules = hostRules({ hosts, anyPublicHost: any }, [], allow);
  return (await routeTo(parseTarget(authority)!, "https", { rules, env, resolve: async () => answers })).kind;
}

test.each([
  ["a.test", "A.Test.:8443", "direct"],
  ["a.test:443", "a.test:443", "direct"],
  ["a.test:443", "a.test:22", "refused"],
  ["a.test", "b.a.test:443", "refused"],
  ["*.a.test", "c.b.a.test:443", "direct"],
  ["*.a.test", "a.test:443", "refused"],
  ["*.a.test", "nota.test:443", "refused"],
])("with %s listed, %s is %s", async (listed, authority, kind) => {
  expect(await route(authority, { hosts: [listed] })).toBe(kind);
});

test.each([
  "127.0.0.2",
  "0.0.0.0",
  "10.1.1.1",
  "172.16.0.1",
  "192.168.0.1",
  "169.254.1.1",
  "100.64.0.1",
  "nonsense",
  "::",
  "::1",
  "fe80::1",
  "fd00::1",
  "::ffff:203.0.113.1",
  "::7f00:1",
  "64:ff9b::a00:1",
  "2002:7f00:1::",
])("refuses a name with %s among its addresses, unless the operator trusts it", async (address) => {
  const answers = ["203.0.113.1", address];
  expect(await route("a.test:443", { any: true, answers })).toBe("refused");
  expect(await route("a.test:443", { hosts: ["a.test"], answers, allow: ["a.test:80"] })).toBe("refused");
  expect(await route("a.test:443", { hosts: ["a.test"], answers, allow: ["a.test"] })).toBe("direct");
});

test.each(["2130706433:80", "0x7f.1:80", "127.1:80", "[::ffff:7f00:1]:80"])(
  "sees the loopback in %s",
  async (authority) => {
    expect(await route(authority, { any: true })).toBe("refused");
  },
);

test("a trusted host still has to be listed", async () => {
  expect(await route("a.test:443", { hosts: ["b.test"], allow: ["a.test"] })).toBe("refused");
});

test("leave to reach any public host opens no private one, though the operator trusts it", async () => {
  expect(await route("a.test:443", { any: true, allow: ["a.test"], answers: ["10.1.1.1"] })).toBe("refused");
  expect(loopbackTargets(hostRules({ hosts: [], anyPublicHost: true }, [], ["127.0.0.1:4500"]))).toEqual([]);
});

test("uses the operator's proxy except for NO_PROXY, and only for names that were checked or listed", async () => {
  const env = { HTTPS_PROXY: "proxy.test:3128", NO_PROXY: "x.test, .near.test" };
  expect(await route("a.test:443", { any: true, env })).toBe("upstream");
  expect(await route("a.near.test:443", { any: true, env })).toBe("direct");
  expect(await route("a.test:443", { any: true, env, answers: [] })).toBe("refused");
  expect(await route("a.test:443", { hosts: ["a.test"], env, answers: [] })).toBe("upstream");
});

test("any text is refused or read as a plain host that reads the same again", () => {
  const pieces = fc.constantFrom(..."aZ09.-:[]@/*%\\ \r\né。".split(""), "::1", "0x", "%0a");
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      const target = parseTarget(`${text}:80`);
      if (!target) return;
      expect(target.host).toMatch(/^[\w.:[\]-]+$/);
      expect(parseTarget(`${target.host}:${target.port}`)).toEqual(target);
    }),
    { seed: 7, numRuns: 2000 },
  );
});
