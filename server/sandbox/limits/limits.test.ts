import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openSession, PATIENTLY, sleeper, tempFolder, writeTree } from "../testing/fixtures";

// Every hog is bounded: it would end by itself, and is small for any machine.
const MIB = 2 ** 20;
const hog = (mib) => `node -e 'const kept = Buffer.alloc(${mib * MIB}, 1); setTimeout(() => kept.length, 60000)'`;
const fill = (path, mib) => `head -c ${mib}M /dev/zero > ${path}`;

describe.each(["bubblewrap", "none"] as const)("with the driver %s", (driver) => {
  it("ends the command that takes too much memory, and spares an earlier job", async () => {
    const { run } = await openSession({ driver, limits: { memory: 64 * MIB } });
    const { sleep, count } = sleeper();
    await run(`${sleep} &`);
    const outcome = await run(`${hog(100)}; echo survived`);
    expect(outcome).toMatchObject({ exitCode: null, breach: { limit: "memory" } });
    expect(outcome.output).toMatch(/^\[Belay\] The sandbox used .* over its memory limit of 64 MiB\. Run less/);
    expect(count()).toBe(1);
    expect(await run("echo on")).toMatchObject({ exitCode: 0, output: "on\n" });
  });

  it("ends a background job with too many processes between commands, and tells the next one", async () => {
    const { run, workspace } = await openSession({
      driver,
      operator: { BELAY_SANDBOX_PROCESSES: "20" },
      limits: { processes: 500 },
    });
    const { sleep, count } = sleeper();
    await run(`(${sleep} & until [ -e go ]; do sleep 0.05; done; for i in $(seq 30); do setsid ${sleep} & done) &`);
    await expect.poll(count, PATIENTLY).toBe(1);
    writeFileSync(join(workspace, "go"), "");
    await expect.poll(count, PATIENTLY).toBe(0);
    expect(await run("true")).toMatchObject({
      exitCode: 0,
      output: expect.stringMatching(/A background job was ended\. The sandbox ran \d+ .* over its limit of 20\./),
    });
  });
});

it("blames a burst of processes on its command, however soon that ends", async () => {
  const { run } = await openSession({ limits: { processes: 10 } });
  expect((await run("for i in $(seq 15); do sleep 60 & done")).breach?.limit).toBe("processes");
  expect(await run("echo on")).toMatchObject({ exitCode: 0, output: "on\n" });
});

it("counts pages that forked processes share once", async () => {
  const { run } = await openSession({ limits: { memory: 100 * MIB } });
  const script = `perl -e '$kept = "x"; $kept x= 40_000_000; for (1..5) { fork or last } select undef, undef, undef, 0.35; 1 until wait < 0'`;
  expect(await run(script)).toMatchObject({ exitCode: 0, output: "" });
});

it("tells an attached command's owner which limit ended it", async () => {
  const { session } = await openSession({ limits: { memory: 64 * MIB } });
  let stderr = "";
  await (
    await session.attach({ script: hog(100), onStdout() {}, onStderr: (chunk) => (stderr += chunk) })
  ).ended;
  expect(stderr).toContain("over its memory limit of 64 MiB");
});

describe("disk", () => {
  const limits = { disk: 8 * MIB };

  it.each([
    ["a file", fill("big", 12)],
    [
      "files spread over every folder",
      ["a", "~/a", "/tmp/a", "/var/tmp/a", "/dev/shm/a"].map((path) => fill(path, 2)).join(";"),
    ],
    ["a fallocated file", "fallocate -l 12M big"],
    ["a deleted file that is still open", `exec 5>big; rm big; ${fill("&5", 12).replace("> ", ">")}; sleep 60`],
    ["many empty files", "cd /tmp; seq 1500 | xargs touch; cd -; seq 700 | xargs touch"],
    ["a folder that was made unreadable", `mkdir d; exec 5>d/big; chmod 0 d; head -c 12M /dev/zero >&5`],
  ])("counts %s", async (_name, script) => {
    const { run } = await openSession({ limits });
    const outcome = await run(script);
    expect(outcome).toMatchObject({ exitCode: null, breach: { limit: "disk" } });
    expect(outcome.output).toMatch(/over its disk limit of 8 MiB\. Delete files/);
    if (script.includes("chmod")) await run("chmod -R u+rwx .");
  });

  it("counts neither the holes of a sparse file nor a hard link twice", async () => {
    const { run } = await openSession({ limits });
    expect(await run(`truncate -s 1G holes; ${fill("a", 5)}; ln a b; ln a c`)).toMatchObject({
      exitCode: 0,
      output: "",
    });
  });

  it("spares a job that only stood by, refuses large writes while over, and lets files be deleted", async () => {
    const { run } = await openSession({ limits });
    const { sleep, count } = sleeper();
    await run(`${sleep} &`);
    expect((await run(`${fill("big", 12)}; sleep 60`)).breach?.limit).toBe("disk");
    expect(count()).toBe(1);
    expect(await run("ls")).toMatchObject({ exitCode: 0, output: expect.stringMatching(/^big\n.*Delete files/) });
    expect((await run("fallocate -l 5M more")).output).toMatch(/File size limit|too large/);
    expect(await run("rm big more")).toMatchObject({ exitCode: 0, output: "" });
    expect(await run(fill("small", 4))).toMatchObject({ exitCode: 0, output: "" });
  });

  it("lets a session that starts over the limit delete files", async () => {
    const workspace = writeTree(tempFolder(), { big: "x".repeat(12 * MIB) });
    const { run } = await openSession({ limits, workspace });
    expect(await run("rm big")).toMatchObject({ exitCode: 0, output: "" });
  });

  it("sizes the folders that are kept in memory, and says when one is full", async () => {
    const { output } = await openSession({ limits: { memory: 32 * MIB } });
    expect(await output(fill("/dev/shm/big", 20))).toMatch(/No space left.*\/dev\/shm is full.*16 MiB/s);
    expect(await output("touch /dev/big")).toContain("Read-only");
  });
});

it("refuses a ceiling or a cgroup that cannot be used, by the name of its setting", async () => {
  await expect(openSession({ operator: { BELAY_SANDBOX_DISK: "20" } })).rejects.toThrow(/^BELAY_SANDBOX_DISK: .*unit/);
  await expect(openSession({ operator: { BELAY_SANDBOX_CGROUP: tempFolder() } })).rejects.toThrow(
    /^BELAY_SANDBOX_CGROUP/,
  );
});

it("sets a delegated cgroup's caps, and reports the kernel's kill", async () => {
  // A plain folder stands in for it, so that no cgroup of this machine is touched.
  const parent = writeTree(tempFolder(), { "cgroup.controllers": "cpu memory pids\n" });
  mkdirSync(join(parent, "sandbox-99999999_abandoned"));
  const { run } = await openSession({
    operator: { BELAY_SANDBOX_CGROUP: parent },
    limits: { memory: 64 * MIB, processes: 18 },
  });
  const groups = readdirSync(parent)
    .filter((name) => name.startsWith("sandbox-"))
    .map((name) => join(parent, name));
  const read = (group, name) => readFileSync(join(group, name), "utf8");
  const group = groups.find((each) => read(each, "pids.max") === "100")!;
  expect(read(group, "memory.max")).toBe(`${320 * MIB}`);
  expect(readFileSync(`/proc/${read(group, "cgroup.procs")}/cmdline`, "utf8")).toContain("supervisor");
  writeFileSync(join(group, "memory.events"), "oom 1\noom_kill 1\n");
  expect((await run("true")).breach?.limit).toBe("memory");
  expect((await run("true")).breach).toBeUndefined();
});
