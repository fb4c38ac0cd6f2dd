import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Service } from "@/server/contract/contract";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { selectSandbox } from "@/server/sandbox/select";
import { openSession, sleeper, tempFolder } from "@/server/sandbox/testing/fixtures";
import { CannotRun } from "./cannot-run";
import { openWithServices, startJobs } from "./services";

const never = new AbortController().signal;

async function open(services: Service[], signal = never) {
  const sandbox = await selectSandbox(readSettings({ PATH: process.env.PATH, HOME: process.env.HOME }));
  const options = { workspace: tempFolder(), home: join(tempFolder(), "home"), env: {}, network: { hosts: [] } };
  const session = await openWithServices(sandbox, options, services, signal);
  onTestFinished(() => session.close());
  return async (script: string) => (await session.spawn({ script, timeoutMs: 60_000, outputLimit: 9_000 })).output;
}

async function refusal(opening: Promise<unknown>) {
  const error = await opening.catch((thrown: unknown) => thrown);
  if (!(error instanceof CannotRun)) throw new Error(`Expected a refusal, got ${String(error)}`);
  return { message: error.message, output: error.outcome?.output };
}

describe("services", { timeout: 120_000 }, () => {
  it("starts each service once the one before is ready, and keeps its log", async () => {
    const output = await open([
      { name: "first one", run: "echo hello; sleep 0.3; touch /tmp/a; sleep 600", ready: "test -e /tmp/a" },
      { name: "second", run: "cp /tmp/a /tmp/b", ready: "test -e /tmp/b" },
    ]);
    expect(await output("cat /tmp/service-1-first-one.log")).toBe("hello\n");
  });

  it("waits for a service that puts itself in the background", async () => {
    const output = await open([{ name: "d", run: "setsid sh -c 'sleep 1.5; touch up; sleep 600' &", ready: "ls up" }]);
    expect(await output("ls")).toBe("up\n");
  });

  it("names a service that fails, with its log, and leaves no process", async () => {
    const { sleep, count } = sleeper();
    const services = [
      { name: "cache", run: sleep },
      { name: "db", run: "echo no such folder >&2; exit 3", ready: "false" },
    ];
    const { message, output } = await refusal(open(services));
    expect(message).toMatch(/^The service "db" .*3\.$/);
    expect(output).toBe("no such folder\n");
    expect(count()).toBe(0);
  });

  it("does not wait out the limit for a service that ended", async () => {
    const { message, output } = await refusal(open([{ name: "db", run: "echo bye", ready: "echo refused; false" }]));
    expect(message).toBe('The service "db" ended before it was ready.');
    expect(output).toMatch(/bye[^]*refused/);
  });

  it("notices that an earlier service died while a later one starts", async () => {
    const services = [
      { name: "db", run: "until test -e go; do sleep 0.05; done; exit 1", ready: "true" },
      { name: "api", run: "touch go; sleep 600", ready: "false" },
    ];
    expect((await refusal(open(services))).message).toContain('"db"');
  });

  it.each(["bubblewrap", "none"] as const)("gives up on a `ready` that hangs (driver %s)", async (driver) => {
    const { session } = await openSession({ driver });
    const job = { title: "It", logName: "it.log", run: "sleep 600", ready: "sleep 600", readyTimeoutMs: 500 };
    expect((await refusal(startJobs(session, [job], never))).message).toBe("It was not ready within 0.5 s.");
  });

  it("stops waiting when it is aborted", async () => {
    const { sleep, count } = sleeper();
    const controller = new AbortController();
    const opening = open([{ name: "db", run: sleep, ready: "false" }], controller.signal);
    await expect.poll(count, { timeout: 60_000 }).toBe(1);
    controller.abort(new Error("cancelled"));
    await expect(opening).rejects.toThrow("cancelled");
    expect(count()).toBe(0);
  });

  it.runIf(FULL)("runs a Postgres on the same port in two sessions at once", async ({ skip }) => {
    const onPath = 'PATH="$PATH:$(ls -d /usr/lib/postgresql/*/bin 2>/dev/null | tail -1)"; ';
    if (!(await (await open([]))(`${onPath} command -v initdb`))) skip("The system has no Postgres.");
    const db = {
      name: "db",
      run: `${onPath} initdb --no-sync -A trust /tmp/db && postgres -D /tmp/db -k /tmp -F`,
      ready: `${onPath} pg_isready -h localhost`,
    };
    const answers = ["one", "two"].map(async (word) => {
      const output = await open([db]);
      const sql = `create table t as select '${word}'; table t`;
      return output(`${onPath} psql -h localhost -p 5432 -qAt postgres -c "${sql}"`);
    });
    expect(await Promise.all(answers)).toEqual(["one\n", "two\n"]);
  });
});
