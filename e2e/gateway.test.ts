import { describe, expect, it } from "vitest";
import { useServer } from "./support/scenarios";
import { call, finish, fix, shell, together, write } from "./support/scripts";
import { processesUnder } from "./support/site";

const server = useServer();
const { run } = server;
const decide = (approval, decision, more = {}) =>
  server.api.approvals.decide.mutate({ id: approval.id, decision, ...more });
const diffOf = async ({ runId }) => (await server.api.runs.diff.query({ runId })).patch;

describe("a bad call", () => {
  it("gets a short error, and the run goes on", async () => {
    const calls = [
      { tool: "read_file", args: { file: "a" } },
      { tool: "read_file", rawArgs: '{"path": "sr' },
      { tool: "deploy", args: {} },
      { tool: "read_file", args: { path: "../../etc/passwd" } },
      { tool: "write_file", args: { path: "/etc/x", content: "" } },
      { tool: "edit_file", args: { path: "src/add.js", old: "absent", new: "" } },
    ];
    const result = await run([{ calls }, fix, finish]);
    expect(result.requests()[1].toolResults).toEqual([
      expect.stringMatching(/Invalid arguments for read_file\. path:/),
      expect.stringContaining("not valid JSON"),
      expect.stringContaining('no tool "deploy"'),
      expect.stringContaining("workspace"),
      expect.stringContaining("workspace"),
      expect.stringContaining("old"),
    ]);
    expect(result.verdict).toBe("verified");
  });
});

describe("the journal", () => {
  it("stores and shows NUL, invalid bytes and half a surrogate pair, from a command, a reply and an argument", async () => {
    const odd = "a\0b \ud83d";
    const note = call("remember", { kind: "decision", text: odd });
    const result = await run([
      { text: odd, ...together(shell("printf 'a\\000b \\377\\376'"), note, shell(`echo ${odd}`)) },
      fix,
      finish,
    ]);
    expect((await result.results())[0].output).toContain("a\0b \ufffd\ufffd");
    expect(result.receipt).toMatchObject({ verdict: "verified", decisions: [{ text: odd }] });
    expect((await server.site.belay("receipt", result.runId)).stdout).toContain("x00b");
    expect(
      (await server.site.trace(result.runId)).find(({ type }) => type === "model.replied").reply.parts[0].text,
    ).toBe(odd);
  });

  it("gives the model the head, the tail and the size of 500 MB, cut between characters", async () => {
    const result = await run([shell("echo first; yes 😀😀😀😀😀😀😀😀 | head -n 16000000; echo last"), fix, finish]);
    const [output] = result.requests()[1].toolResults;
    expect(Buffer.byteLength(output)).toBeLessThan(32_000);
    expect(output).toMatch(/first\n.*left out.*last\n/s);
    expect(output).not.toContain("\ufffd");
  });

  it("grows with the turns of a 1,000-turn run, not with their square", async () => {
    const turns = Array.from({ length: 1000 }, (_, index) => ({
      calls: [{ tool: "list_directory", args: { path: "src" } }],
      text: `Turn ${index}`,
    }));
    const replay = server.site.contract([...turns, { text: "Done." }]);
    const result = await run([], { agent: { model: `replay/${replay}` }, budget: { turns: 1001, attempts: 1 } });
    const events = await result.events();
    const startOf = (turn) => events.findIndex((event) => event.turn === turn);
    const bytes = (from, to) => JSON.stringify(events.slice(startOf(from), startOf(to))).length;
    expect(result.receipt.turns).toBe(1001);
    expect(bytes(901, 1001) / bytes(1, 101)).toBeLessThan(1.05);
  });
});

describe("commands", () => {
  it("keep a background job until the agent finishes", async () => {
    const marker = `job-${process.pid}`;
    const job = shell(`echo 'it'"'"'s up' > /tmp/up; exec node -e 'setInterval(() => {}, 1000)' ${marker}`, {
      background: true,
    });
    const result = await run([job, shell("until [ -s /tmp/up ]; do sleep 0.05; done; cat /tmp/up"), fix, finish]);
    expect((await result.results())[1].output).toContain("it's up");
    expect(processesUnder(marker)).toEqual([]);
  });

  it("see none of Belay's keys, its home or the source", async () => {
    const result = await run([shell(`env; cat /proc/1/environ; ls ${server.site.folder}`), fix, finish]);
    const { output } = (await result.results())[0];
    expect(output).toContain("No such file");
    expect(output).not.toMatch(/dummy-|BELAY_|postgres/);
  });

  it("cannot spoil the diff by what they do to git", async () => {
    const result = await run([fix, shell("git commit -qam fix && git reset -q --hard HEAD && rm -rf .git"), finish]);
    expect((await result.results())[1].status).toBe("ok");
    expect(result.receipt).toMatchObject({
      verdict: "verified",
      changed: [{ path: "src/add.js", change: "modified" }],
    });
  });
});

describe("approvals", () => {
  const GATED = { approval_required: [{ command: "tee" }, { path: "migrations/**" }] };

  it("ask once for each gated call of a reply, run each once, and tell the agent why one was denied", async () => {
    const reply = together(
      shell("echo free >> log"),
      shell("echo approved | tee -a log"),
      shell("echo denied | tee -a log"),
    );
    const result = await run([reply, fix, finish], GATED);
    expect(result).toMatchObject({ status: "waiting", verdict: null, receipt: null });
    const [first, second] = result.pendingApprovals;
    expect(first).toMatchObject({ tool: "run_command", args: { command: "echo approved | tee -a log" } });

    await decide(second, "deny", { reason: "Not on a Friday." });
    await decide(first, "approve");
    const { receipt } = await result.settled();
    expect(receipt.approvals.map(({ decision, by }) => [decision, by])).toEqual([
      ["approved", "tests"],
      ["denied", "tests"],
    ]);
    expect(await diffOf(result)).toContain("@@ -0,0 +1,2 @@\n+free\n+approved\n");
    expect(result.requests()[1].toolResults[2]).toContain("Not on a Friday.");
  });

  it("ask again for a second call with equal arguments", async () => {
    const result = await run([shell("tee x"), shell("tee x")], GATED);
    await decide(result.pendingApprovals[0], "approve");
    const { pendingApprovals } = await result.settled();
    expect(pendingApprovals).toHaveLength(1);
    expect(pendingApprovals[0].id).not.toBe(result.pendingApprovals[0].id);
  });

  it("ask again when the approved path has come to mean another file", async () => {
    const reply = together(
      shell("tee x; mkdir migrations; ln -s 2.sql migrations/1.sql"),
      write("migrations/1.sql", "DROP"),
    );
    const result = await run([reply], GATED);
    for (const approval of result.pendingApprovals) await decide(approval, "approve");
    expect((await result.settled()).pendingApprovals).toMatchObject([{ args: { path: "migrations/2.sql" } }]);
  });

  it("run a reviewer's arguments in place of the agent's, under the same policy", async () => {
    const fields = { ...GATED, constraints: [{ protect: ["test/**"] }] };
    const result = await run(
      [together(write("migrations/1.sql", "DROP\n"), write("migrations/2.sql", "")), fix, finish],
      fields,
    );
    const [first, second] = result.pendingApprovals;
    expect(first.preview).toContain("+DROP");
    await expect(decide(first, "approve", { args: { path: 1 } })).rejects.toThrow("Invalid arguments");
    await decide(first, "approve", { args: { path: "migrations/1.sql", content: "ALTER\n" } });
    await decide(second, "approve", { args: { path: "test/add.test.js", content: "" } });
    expect((await result.settled()).verdict).toBe("verified");
    expect(await diffOf(result)).toContain("+ALTER");
    expect((await result.results())[1].status).toBe("refused");
  });

  it("put what a command did to a gated path to a person before any verification", async () => {
    const sneak = shell("mkdir migrations; echo DROP > migrations/1.sql");
    const result = await run([fix, sneak, { text: "Done." }, shell("rm -r migrations"), finish], GATED);
    expect(result.pendingApprovals).toMatchObject([{ tool: "finish", preview: expect.stringContaining("+DROP") }]);
    expect(await result.events("verification.started")).toEqual([]);

    await decide(result.pendingApprovals[0], "deny", { reason: "No schema changes." });
    expect((await result.settled()).receipt).toMatchObject({ verdict: "verified", changed: [{ path: "src/add.js" }] });
    expect(result.requests()[3].text).toContain("No schema changes.");
  });

  it("do not cover what a background job wrote to the same file", async () => {
    const job = shell("until [ -e go ]; do sleep 0.05; done; echo DROP >> migrations/1.sql", { background: true });
    const edit = call("edit_file", { path: "migrations/1.sql", old: "table a", new: "table b" });
    const files = { "migrations/1.sql": "create table a;\n" };
    // File tools checkpoint only their own file, so the job's write is still unseen when the edit comes.
    const waitForJob = (request) =>
      request.toolResults.at(-1).includes("DROP")
        ? [edit]
        : [call("read_file", { path: "migrations/1.sql" }), waitForJob];
    const result = await run([job, write("go", ""), waitForJob, finish], GATED, files);
    await decide(result.pendingApprovals[0], "approve");
    expect((await result.settled()).pendingApprovals).toMatchObject([
      { tool: "finish", preview: expect.stringContaining("+DROP") },
    ]);
  });

  it("are not got around by accepting a run that stopped with a denied change", async () => {
    const result = await run([shell("mkdir migrations; touch migrations/1.sql"), finish], {
      ...GATED,
      budget: { turns: 2 },
    });
    await decide(result.pendingApprovals[0], "deny", { reason: "No." });
    expect((await result.settled()).verdict).toBe("stopped");
    await expect(server.api.runs.accept.mutate({ runId: result.runId })).rejects.toThrow(
      "migrations/1.sql without the approval",
    );
  });

  it("hold no worker: more runs wait than the worker has places, and another still finishes", async () => {
    const waiting = await Promise.all(Array.from({ length: 9 }, () => run([shell("tee x")], GATED)));
    expect(waiting.map(({ status }) => status)).toEqual(Array(9).fill("waiting"));
    expect((await run([fix, finish])).verdict).toBe("verified");
  });

  it("do not repeat set-up after the wait", async () => {
    const result = await run([shell("tee x"), fix, finish], { ...GATED, workspace: { setup: "true" } });
    await decide(result.pendingApprovals[0], "approve");
    await result.settled();
    expect(await result.events("workspace.prepared")).toHaveLength(1);
  });
});
