import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { useServer } from "./support/scenarios";
import { call, finish, fix, shell, together } from "./support/scripts";
import { processesUnder } from "./support/site";

const server = useServer();
const { run } = server;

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

  it.runIf(FULL)("gives the model the head, the tail and the size of 500 MB, cut between characters", async () => {
    const result = await run([shell("echo first; yes 😀😀😀😀😀😀😀😀 | head -n 16000000; echo last"), fix, finish]);
    const [output] = result.requests()[1].toolResults;
    expect(Buffer.byteLength(output)).toBeLessThan(32_000);
    expect(output).toMatch(/first\n.*left out.*last\n/s);
    expect(output).not.toContain("\ufffd");
  });

  it.runIf(FULL)("grows with the turns of a 1,000-turn run, not with their square", async () => {
    const turns = Array.from({ length: 1000 }, (_, index) => ({
      calls: [{ tool: "read_file", args: { path: "src/add.js", limit: 1000 + index } }],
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
    expect(output).not.toMatch(/dummy-|BELAY_(?!FILES=)|postgres/);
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
