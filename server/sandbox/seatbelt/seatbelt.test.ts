// No test runs sandbox-exec. These cover the profile's text, and the driver's own part with nothing confining it.
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { openWithServices } from "@/server/verify/services";
import { sandboxOf } from "../assemble";
import { DEFAULT_LIMITS } from "../limits/ceilings";
import { provenSandbox } from "../select";
import { serve, tempFolder, writeTree } from "../testing/fixtures";
import { seatbeltDriver } from "./driver";
import { seatbeltArguments } from "./profile";

const ACCESS = {
  shared: ["/usr", "/Users/op/.nvm/bin"],
  hidden: ["/Users/op/.belay"],
  own: ["/Users/op/.belay/run/kit"],
  workspace: "/Users/op/.belay/run/workspace",
  guarded: [
    { path: "test", writable: true },
    { path: "test/a.js", writable: false },
  ],
  writable: ["/Users/op/.belay/run/home"],
  ports: [50001],
};

/** The profile's lines, with each parameter's value in its place. */
function rulesOf(access) {
  const args = seatbeltArguments(access);
  const values = new Map(
    args.flatMap((arg, at) => (args[at - 1] === "-D" ? [/^(\w+)=(.*)$/s.exec(arg).slice(1)] : [])),
  );
  return args
    .at(-1)
    .split("\n")
    .map((line) => line.replace(/\(param "(\w+)"\)/, (_, name) => values.get(name)));
}

test("denies by default, and puts each exception after the rule that it narrows", () => {
  const rules = rulesOf(ACCESS);
  const inOrder = [
    "(version 1)",
    "(deny default)",
    "(allow file-read* file-map-executable (subpath /usr))",
    "(deny file-read* file-map-executable (subpath /Users/op/.belay))",
    "(allow file-read* file-map-executable (subpath /Users/op/.belay/run/workspace))",
    "(allow file-read-metadata (literal /Users/op/.belay))",
    "(allow file-write* file-link (subpath /Users/op/.belay/run/workspace))",
    "(deny file-write* file-link (subpath /Users/op/.belay/run/workspace/test/a.js))",
    "(deny file-write-unlink (literal /Users/op/.belay/run/workspace))",
    "(deny file-write-unlink (literal /Users/op/.belay/run/workspace/test))",
  ];
  expect(rules.filter((rule) => inOrder.includes(rule))).toEqual(inOrder);
  expect(rules.filter((rule) => rule.split("(").length !== rule.split(")").length)).toEqual([]);
});

test("opens writing and the network only for the session's own folders and ports", () => {
  expect(rulesOf(ACCESS).filter((rule) => /^\(allow (file-write|network)/.test(rule))).toEqual([
    "(allow file-write* file-link (subpath /Users/op/.belay/run/workspace))",
    "(allow file-write* file-link (subpath /Users/op/.belay/run/home))",
    "(allow network-bind network-inbound network-outbound (subpath /Users/op/.belay/run/workspace))",
    "(allow network-bind network-inbound network-outbound (subpath /Users/op/.belay/run/home))",
    '(allow network-outbound (remote tcp "localhost:50001"))',
  ]);
});

test.each(['a"))\n(allow default)', "back\\slash", "a=b; c", "é $& 日本"])("the path %j changes no rule", (name) => {
  const withName = (path) => seatbeltArguments({ ...ACCESS, guarded: [{ path, writable: false }] });
  expect(withName(name).at(-1)).toBe(withName("plain").at(-1));
  expect(withName(name).filter((arg) => arg.endsWith(`=${ACCESS.workspace}/${name}`))).toHaveLength(1);
});

/** With a stand-in for sandbox-exec that drops the profile. */
function unconfined(assemble, env = {}) {
  const script = '#!/bin/sh\nwhile [ "$1" = -D ] || [ "$1" = -p ]; do shift 2; done\nexec "$@"\n';
  const program = `${writeTree(tempFolder(), { "sandbox-exec": script })}/sandbox-exec`;
  const settings = readSettings({ PATH: process.env.PATH, ...env });
  return assemble(seatbeltDriver(settings, program), settings, { ceilings: DEFAULT_LIMITS, cgroupParent: undefined });
}

test("a profile that does not hold is refused", async () => {
  await expect(unconfined(provenSandbox)).rejects.toMatchObject({
    kind: "setup",
    message: expect.stringMatching(/^seatbelt failed its self-test.*read a file.*write outside.*read-only.*loopback/),
  });
});

test("offers the proxy and the door on ports that Belay holds, and refuses what needs a loopback", async () => {
  const { port } = await serve((_request, response) => response.end("served"));
  const host = `127.0.0.1:${port}`;
  const sandbox = unconfined(sandboxOf, { BELAY_ALLOW_HOSTS: host });
  const options = { workspace: tempFolder(), home: tempFolder(), env: {}, network: { hosts: [host] } };
  const session = await sandbox.open(options);
  onTestFinished(() => session.close());
  const door = await session.openDoor((stream) => stream.end("door\n"));
  const script = `cat </dev/tcp/127.0.0.1/${door}; exec 5<>/dev/tcp/127.0.0.1/\${HTTP_PROXY##*:}
    printf 'GET http://${host}/ HTTP/1.0\\r\\n\\r\\n' >&5; cat <&5`;
  const { output } = await session.spawn({ script, strict: true, timeoutMs: 60_000, outputLimit: 1000 });
  expect(output).toMatch(/^door\nHTTP.*served$/s);
  expect(session.takeHostVisits()).toEqual([{ host, allowed: true }]);

  expect(await session.drive(session, [3000])).toContain("no loopback of its own");
  const opened = openWithServices(sandbox, options, [{ name: "db", run: "true" }], new AbortController().signal);
  await expect(opened).rejects.toThrow('The service "db" cannot start. The macOS sandbox has no loopback');
});
