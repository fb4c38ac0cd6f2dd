// These run where BELAY_TEST_IMAGE names an image that podman has, with bash, coreutils, grep and Node.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { findInFolders, pathFolders } from "../paths";
import { selectSandbox } from "../select";
import { openSession, PATIENTLY, serve, sleeper, tempFolder, writeTree } from "../testing/fixtures";

const image = process.env.BELAY_TEST_IMAGE;
const operator = { ...process.env, BELAY_SANDBOX: "podman", BELAY_SANDBOX_IMAGE: image };
const open = (options = {}, env = {}) =>
  openSession({ driver: "podman", operator: { ...operator, ...env }, ...options });
const writable = (paths) => `for path in ${paths}; do (: >> "$path") 2>/dev/null && echo "$path"; done`;

describe.runIf(image)("in podman", () => {
  test("commands have no privilege, and write only to their own folders", async () => {
    const odd = 'a,b "c":\nd';
    const workspace = writeTree(tempFolder(), { [`${odd}/kept`]: "kept" });
    const [kit, shelf] = [join(tempFolder(), "kit"), writeTree(tempFolder(), {})];
    const { output, run } = await open({ workspace, readOnly: [`${odd}/kept`], kit, shelf });
    expect(await output("pwd; id -un")).toBe("/workspace\nsandbox\n");
    expect(await output("grep -E 'Cap(Prm|Eff|Amb)|NoNewPrivs' /proc/self/status")).toMatch(/^(\S+\t0+\n){3}\S+\t1\n$/);
    const closed = "/x /etc/passwd /dev/x /run/x /belay/x /run/belay/*/supervisor.mjs /run/belay/programs/x a,*/kept";
    expect(await output(writable(`${closed} /run/belay/kit/x x ~/x /tmp/x`))).toBe("x\n/home/sandbox/x\n/tmp/x\n");
    expect((await run("mv a,* moved")).exitCode).not.toBe(0);
    expect(readFileSync(join(workspace, odd, "kept"), "utf8")).toBe("kept");
    expect(await run("false | true", { strict: true })).toMatchObject({ exitCode: 1 });
    expect(await run("head -c 20000000 /dev/zero")).toMatchObject({ exitCode: 0, outputBytes: 20_000_000 });
  });

  test("a timeout ends a command's whole tree, a killed supervisor is replaced, and closing leaves no container", async () => {
    const { run, output, session, workspace } = await open();
    const [timed, job] = [sleeper(), sleeper()];
    const stop = new AbortController();
    const running = run(`setsid ${timed.sleep} & ${timed.sleep}`, { signal: stop.signal });
    await expect.poll(timed.count, PATIENTLY).toBe(2);
    stop.abort();
    expect([(await running).timedOut, timed.count()]).toEqual([true, 0]);

    const supervisor = "$(grep PPid /proc/$PPID/status | tr -dc 0-9)";
    expect(await output(`touch /tmp/old; kill -9 ${supervisor}; sleep 60`)).toContain("The sandbox ended");
    expect(await output(`ls /tmp; setsid ${job.sleep} &`)).toBe("");
    await expect.poll(job.count, PATIENTLY).toBe(1);
    // A stopped supervisor does not see its channel close.
    await run(`(sleep 0.2; kill -STOP ${supervisor}; touch stopped) &`);
    await expect.poll(() => readdirSync(workspace), PATIENTLY).toContain("stopped");
    await session.close();
    expect(job.count()).toBe(0);
    expect(execFileSync("podman", ["ps", "-aq", "--filter", "label=belay.sandbox"], { encoding: "utf8" })).toBe("");
  });

  test("an allowed host is reached through the proxy, beside a door", async () => {
    const { port } = await serve((_request, response) => response.end("x".repeat(3_000_000)));
    const host = `127.0.0.1:${port}`;
    const { session, output } = await open({ network: { hosts: [host] } }, { BELAY_ALLOW_HOSTS: host });
    const door = await session.openDoor((stream) => stream.end("door\n"));
    expect(await output(`bash -c 'cat </dev/tcp/127.0.0.1/${door}'`)).toBe("door\n");
    const fetchIt = `node -e 'fetch("http://${host}").then((r) => r.text()).then((text) => console.log(text.length))'`;
    expect(await output(fetchIt)).toBe("3000000\n");
    expect(session.takeHostVisits()).toEqual([{ host, allowed: true }]);
  });

  test("one container drives another", async () => {
    const [program, check] = [await open({ workspace: writeTree(tempFolder(), { own: "its own" }) }), await open()];
    expect(await check.session.drive(program.session, [])).toBeUndefined();
    expect(await check.output("belay-program cat own </dev/null")).toBe("its own");
  });

  test("the runtime holds the limit on memory", async () => {
    const { run, output } = await open({ limits: { memory: 64 * 1024 * 1024 } });
    expect((await run(`exec node -e 'Buffer.alloc(1e9, 1)'`)).signal).toBe("SIGKILL");
    expect(await output("echo on")).toBe("on\n");
  });

  test.each([
    ["--memory*", "did not limit memory"],
    ["--mount=*above*", "changed a read-only path"],
  ])("a podman that ignores %s is refused", async (ignored, fault) => {
    const podman = findInFolders("podman", pathFolders(process.env));
    const script = `#!/bin/sh\nfor arg; do shift; case $arg in ${ignored}) ;; *) set -- "$@" "$arg" ;; esac; done\nexec ${podman} "$@"\n`;
    const PATH = `${writeTree(tempFolder(), { podman: script })}:${process.env.PATH}`;
    await expect(selectSandbox(readSettings({ ...operator, PATH }))).rejects.toThrow(fault);
  });
});
