import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX_SCRIPT_BYTES } from "./inside/frames.mjs";
import { openSession, PATIENTLY, sleeper } from "./testing/fixtures";

const SUPERVISOR = `$(sed -n 's/^PPid:\\s*//p' /proc/$PPID/status)`;

describe.each(["bubblewrap", "none"] as const)("commands under %s", (driver) => {
  test("run as sh would, and report their exit code or signal", async () => {
    const { run } = await openSession({ driver });
    const heredoc = "cat <<'END'\n$x 'y'\nEND\necho two # comment";
    expect(await run(heredoc)).toMatchObject({ exitCode: 0, signal: null, timedOut: false, output: "$x 'y'\ntwo\n" });
    expect(await run("exit 3")).toMatchObject({ exitCode: 3, signal: null });
    expect(await run("exit 137")).toMatchObject({ exitCode: 137, signal: null });
    expect(await run("kill -9 $$")).toMatchObject({ exitCode: null, signal: "SIGKILL", timedOut: false, output: "" });
    expect(await run("no-such-program")).toMatchObject({ exitCode: 127, output: expect.stringContaining("not found") });
    expect(await run("if")).toMatchObject({ exitCode: 2 });
  });

  test("never pass for a success when killed by a real-time signal", async () => {
    const { run } = await openSession({ driver });
    expect((await run("kill -40 $$")).exitCode).toBe(168);
    expect((await run("kill -40 $PPID")).exitCode).toBeNull();
  });

  test("fail on the first failing line or pipe member only when strict", async () => {
    const { run } = await openSession({ driver });
    for (const script of ["false | cat", "false\ntrue"]) {
      expect((await run(script, { strict: true })).exitCode).toBe(1);
      expect((await run(script)).exitCode).toBe(0);
    }
    expect(await run("test -e nothing && exit 9\n[[ a == a ]]", { strict: true })).toMatchObject({ exitCode: 0 });
  });

  test("lose no output, and keep its order", async () => {
    const { run, output } = await openSession({ driver });
    expect(await output("printf done")).toBe("done");
    expect(await output("echo 1 >&2; echo 2; echo 3 >/dev/stderr; echo 4 >/dev/stdout")).toBe("1\n2\n3\n4\n");
    expect(await run("true")).toMatchObject({ output: "", outputBytes: 0 });
    expect(await run("printf 'a\\0b\\377\\376'")).toMatchObject({ output: "a\0b\ufffd\ufffd", outputBytes: 5 });
  });

  test("show all of stdout, and only stdout, to a reader", async () => {
    const { run } = await openSession({ driver });
    const chunks: Uint8Array[] = [];
    await run("seq 200000; echo no >&2", { outputLimit: 10, onStdout: (chunk) => chunks.push(chunk) });
    const expected = Array.from({ length: 200_000 }, (_, index) => `${index + 1}\n`).join("");
    expect(Buffer.concat(chunks).toString() === expected).toBe(true);
  });

  test("are ended when their reader throws", async () => {
    const { run, output } = await openSession({ driver });
    const onStdout = () => {
      throw new Error("unreadable");
    };
    await expect(run("yes", { onStdout })).rejects.toThrow("unreadable");
    expect(await output("echo next")).toBe("next\n");
  });

  test("run side by side without mixing their output", async () => {
    const { output } = await openSession({ driver });
    const waiting = output("until [ -e go ]; do sleep 0.02; done; echo first");
    expect(await Promise.all([waiting, output("touch go; echo second")])).toEqual(["first\n", "second\n"]);
  });

  test("never wait for input, a pager or an editor", async () => {
    const { run, output } = await openSession({ driver });
    expect(await output("cat; read x; echo $?")).toBe("1\n");
    expect((await run("git init -q && touch a && git add a && git commit")).output).toContain("empty commit message");
    expect(await output("git commit -qm one && git log --format='%an: %s'")).toBe("Belay agent: one\n");
  });

  test("get the contract's variables and none of Belay's", async () => {
    const env = { TEXT: "it's $HOME\n`x`", NODE_OPTIONS: "--require /missing.js" };
    const { output } = await openSession({ driver, env, operator: { ANTHROPIC_API_KEY: "sk-private" } });
    expect(await output('printf %s "$TEXT"')).toBe(env.TEXT);
    expect(await output("env")).not.toContain("sk-private");
  });

  test("may be a megabyte long, and are refused clearly when longer still or holding a NUL", async () => {
    const { run, output } = await openSession({ driver });
    expect(await output(`wc -c <<END\n${"é".repeat(500_000)}\nEND`)).toBe("1000001\n");
    expect(await run("echo a\0b")).toMatchObject({ exitCode: 126, output: expect.stringContaining("NUL") });
    expect(await run("#".repeat(MAX_SCRIPT_BYTES + 1))).toMatchObject({ exitCode: 126 });
    expect(await output("echo '\ud83d\u0001\u2028'")).toBe("\ufffd\u0001\u2028\n");
  });

  test("return while a background job holds their output, and the job lives until the close", async () => {
    const { session, output } = await openSession({ driver });
    const job = sleeper();
    const chatty = "until [ -e go ]; do sleep 0.02; done; seq 100000 && touch printed";
    expect(await output(`${job.sleep} & setsid ${job.sleep} & (${chatty}) & echo started`)).toBe("started\n");
    expect(await output("touch go; until [ -e printed ]; do sleep 0.02; done")).toBe("");
    await expect.poll(job.count, PATIENTLY).toBe(2);
    await Promise.all([session.close(), session.close()]);
    expect(job.count()).toBe(0);
  });

  test("end with their whole tree on an abort, and spare earlier background jobs", async () => {
    const { run } = await openSession({ driver });
    const [earlier, own] = [sleeper(), sleeper()];
    await run(`${earlier.sleep} &`);
    const abort = new AbortController();
    const outcome = run(`trap '' TERM; (setsid env -i ${own.sleep} &); ${own.sleep}`, { signal: abort.signal });
    await expect.poll(() => own.count() + earlier.count(), PATIENTLY).toBe(3);
    abort.abort();
    expect(await outcome).toMatchObject({ timedOut: true, exitCode: null });
    expect([own.count(), earlier.count()]).toEqual([0, 1]);
  });

  test("time out although they ignore TERM", async () => {
    const { run } = await openSession({ driver });
    const job = sleeper();
    const outcome = await run(`trap '' TERM; setsid ${job.sleep} & ${job.sleep}`, { timeoutMs: 300 });
    expect(outcome).toMatchObject({ timedOut: true, exitCode: null });
    expect(job.count()).toBe(0);
  });

  test("do not start once aborted", async () => {
    const { run, workspace } = await openSession({ driver });
    expect((await run("touch ran", { signal: AbortSignal.abort() })).timedOut).toBe(true);
    expect(existsSync(join(workspace, "ran"))).toBe(false);
  });

  test("fail when their session closes", async () => {
    const { session, run } = await openSession({ driver });
    const job = sleeper();
    const outcome = run(job.sleep);
    await expect.poll(job.count, PATIENTLY).toBe(1);
    await session.close();
    expect((await outcome).exitCode).toBeNull();
    await expect(run("true")).rejects.toThrow("closed");
  });

  test("fail when they kill the supervisor, and the next one runs", async () => {
    const { run, output } = await openSession({ driver });
    const job = sleeper();
    const outcome = await run(`kill -9 ${SUPERVISOR}; ${job.sleep}`);
    expect(outcome).toMatchObject({ exitCode: null, output: expect.stringContaining("sandbox ended") });
    expect(job.count()).toBe(0);
    expect(await output("echo next")).toBe("next\n");
  });
});

test("a command that freezes the supervisor still times out", async () => {
  const { run, output, workspace } = await openSession();
  const abort = new AbortController();
  const outcome = run(`kill -STOP ${SUPERVISOR}; touch frozen`, { signal: abort.signal });
  await expect.poll(() => existsSync(join(workspace, "frozen")), PATIENTLY).toBe(true);
  abort.abort();
  expect(await outcome).toMatchObject({ timedOut: true, exitCode: null });
  expect(await output("echo next")).toBe("next\n");
});

test("the supervisor and the launcher are closed to commands", async () => {
  const { output } = await openSession();
  const open = `for pid in $PPID ${SUPERVISOR}; do for part in fd/2 mem environ; do
    (: < /proc/$pid/$part) 2>&1 | grep -c 'Permission denied'; done; done`;
  expect(await output(open)).toBe("1\n".repeat(6));
  await output(`kill -USR1 ${SUPERVISOR}`);
  expect(await output("tail -n +2 /proc/net/tcp")).toBe("");
});

test("500 MB of output keeps memory flat", async () => {
  const { run, output } = await openSession();
  const before = process.memoryUsage.rss();
  let peak = before;
  const onStdout = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  const outcome = await run("printf head; head -c 500000000 /dev/zero; printf tail", { outputLimit: 8, onStdout });
  expect(outcome).toMatchObject({ output: "head\n[500000000 bytes left out]\ntail", outputBytes: 500_000_008 });
  expect(peak - before).toBeLessThan(200e6);
  expect(Number(await output(`sed -n 's/^VmHWM:\\(.*\\)kB/\\1/p' /proc/${SUPERVISOR}/status`))).toBeLessThan(250_000);
});
