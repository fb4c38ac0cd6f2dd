import { describe, expect, it } from "vitest";
import { SUMMARISER_PROMPT } from "@/server/context/summary-request";
import { FULL } from "@/server/machine/testing/full";
import { sharedPrefix } from "@/server/models/testing/prefix";
import { useEngine } from "./support/scenarios";
import { call, CALCULATOR, finish, fix, HAS_SOURCE, shell, together, write } from "./support/scripts";
import { until } from "./support/site";

const belay = useEngine();
const BYTES_PER_TOKEN = 3;
const TURNS = FULL ? 1000 : 200;

const isSummarising = ({ body }) => body.system[0].text === SUMMARISER_PROMPT;
const tokensOf = ({ text }) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
const read = (path, more = {}) => call("read_file", { path, ...more });
const pages = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, page) => [`p${page}`, `Page ${page} says ${"so ".repeat(1500)}\n`]),
  );

/** Plays `turns` to the agent, answers the summariser apart, and counts tokens as a provider would. */
function counting(turns, summary = () => ({ text: "SUMMARY of what came before." })) {
  const left = [...turns];
  const next = (request) => [
    {
      usage: { inputTokens: tokensOf(request), outputTokens: 20 },
      ...(isSummarising(request) ? summary() : left.shift()),
    },
    next,
  ];
  return [next];
}

const within = (tokens, agent = {}, fields = {}) => ({
  acceptance: [HAS_SOURCE],
  agent: { context_tokens: tokens, ...agent },
  ...fields,
});

it(
  `holds a run of ${TURNS} turns within a 32k window, with a stable prefix and its early decision`,
  { timeout: 600_000 },
  async () => {
    const files = {
      ...CALCULATOR,
      log: Array.from({ length: 1000 }, (_, line) => `Entry ${line} ${"-".repeat(100)}\n`).join(""),
    };
    const turns = Array.from({ length: TURNS }, (_, index) => read("log", { offset: index + 1, limit: 4 }));
    turns[2] = call("remember", { kind: "decision", text: "Keep money in cents.", reason: "Floats round." });
    turns[TURNS - 3] = read("/belay/turns/5.md");
    turns[TURNS - 2] = fix;
    turns[TURNS - 1] = finish;
    const fields = within(32_000, {}, { budget: { turns: TURNS }, constraints: ["Keep the public API as it is."] });
    const started = await belay.start(counting(turns), fields, files);
    for (let count = 200; count < TURNS; count += 200)
      await until(() => started.requests().length >= count, `${count} requests`);
    const run = { ...started, ...(await started.settled()) };
    expect(run.verdict).toBe("verified");

    const all = run.requests();
    const asked = all.filter((request) => !isSummarising(request));
    expect(asked).toHaveLength(TURNS);
    const largest = Math.max(...all.map((request) => tokensOf(request) + request.body.max_tokens));
    expect(largest).toBeLessThanOrEqual(32_000);
    const last = asked.at(-1);
    expect(last.body.messages[0].content[0].text).toMatch(
      /add adds\..*Keep the public API.*Keep money in cents\..*SUMMARY/s,
    );
    expect(asked[TURNS - 2].toolResults.at(-1)).toMatch(/# Turn 5.*Entry 4 /s);

    const shares = all
      .slice(1)
      .flatMap((request, index) =>
        isSummarising(request) || isSummarising(all[index]) ? [] : [sharedPrefix(all[index], request)],
      );
    const events = await run.events();
    const compactions = events.filter(({ type }) => type === "context.compacted");
    expect(shares).toHaveLength(TURNS - 1 - compactions.length);
    expect(compactions.length).toBeLessThan(25);
    expect(Math.min(...shares)).toBeGreaterThanOrEqual(0.9);

    expect(run.receipt.cost.inputTokens).toBe(all.reduce((sum, request) => sum + tokensOf(request), 0));
    expect(events.filter(({ type }) => type === "call.finished")[4].output).toContain("Entry 4 ");
    expect(await belay.api.runs.context.query({ runId: run.runId })).toMatchObject({ turn: TURNS, fidelity: "exact" });
  },
);

it("shows for a turn what was sent, and what was left out and why", async () => {
  const edits = Object.keys(pages(10)).map((path) =>
    together(read(path), read("src/add.js"), write("src/add.js", path)),
  );
  const turns = [shell("seq 20000"), ...edits, finish];
  const run = await belay.run(counting(turns), within(24_000), { ...CALCULATOR, ...pages(10) });
  const asked = run.requests().filter((request) => !isSummarising(request));
  const inspected = await Promise.all(
    asked.map((_, index) => belay.api.runs.context.query({ runId: run.runId, turn: index + 1 })),
  );

  for (const [index, { fidelity, parts, tokens, counted }] of inspected.entries()) {
    const { body, toolResults } = asked[index];
    const textOf = (group) => parts.flatMap((part) => (part.group === group ? [part.text] : [])).join("\n\n");
    expect(fidelity).toBe("exact");
    expect(parts[0].text).toBe(body.system[0].text);
    expect(textOf("brief")).toBe(body.messages[0].content[0].text);
    expect(parts.filter(({ group }) => group === "turns")).toHaveLength((body.messages.length - 1) / 2);
    for (const result of toolResults) expect(textOf("turns")).toContain(result);
    expect(counted.inputTokens).toBe(tokensOf(asked[index]));
    expect(Math.abs(tokens / counted.inputTokens - 1)).toBeLessThan(0.1);
  }
  const leftOut = inspected.flatMap((each) => each.leftOut);
  expect(leftOut).toContainEqual(
    expect.objectContaining({ reason: "long_output", what: expect.stringContaining("Turn 1") }),
  );
  expect(leftOut).toContainEqual(
    expect.objectContaining({ reason: "file_changed", what: expect.stringContaining("the read of src/add.js") }),
  );
  expect(leftOut).toContainEqual(expect.objectContaining({ reason: "summarised", file: "/belay/turns/N.md" }));
  await expect(belay.api.runs.context.query({ runId: run.runId, turn: 13 })).rejects.toThrow("Its last is turn 12.");

  const { stdout } = await belay.site.belay("context", run.runId);
  expect(stdout).toMatch(/Turn 12 of 12.*of a window of 24,000.*\d+ +contract +Contract.*Turns 1 to \d+ +Compacted/s);
});

it("works in a window of 4,000 tokens, with fewer tools", async () => {
  const run = await belay.run(counting([read("src/add.js"), fix, finish]), within(4000, { summariser: "digest" }));
  expect(run.verdict).toBe("verified");
  expect(Math.max(...run.requests().map(tokensOf))).toBeLessThanOrEqual(3500);
  const { fidelity, leftOut } = await belay.api.runs.context.query({ runId: run.runId });
  expect(fidelity).toBe("exact");
  expect(leftOut).toContainEqual(expect.objectContaining({ what: "The tool browser", reason: "no_room" }));
});

describe("a summariser", () => {
  const files = { ...CALCULATOR, ...pages(10) };
  const turns = [...Object.keys(pages(10)).map((path) => read(path)), finish];

  it.each([
    ["is down", { status: 500 }, "is unavailable"],
    ...(FULL
      ? [
          ["says nothing", { text: " " }, "empty or refused"],
          ["breaks off", { text: "Ha", fault: "reset" }, "broke off"],
        ]
      : []),
  ])("that %s gives a named warning, and a digest takes its place", async (_, answer, cause) => {
    const run = await belay.run(
      counting(turns, () => answer),
      within(16_000),
      files,
    );
    expect(run.verdict).toBe("verified");
    const [{ warning }] = await run.events("context.compacted");
    expect(warning).toEqual({ name: "summariser_failed", message: expect.stringContaining(cause) });
    expect(run.requests().at(-1).text).toContain("Turn 1: read_file p0: ok");
    expect(JSON.stringify(run.receipt.risks)).toContain("The summariser failed");
  });

  it.runIf(FULL)("is not asked when the contract wants a digest", async () => {
    const run = await belay.run(counting(turns), within(16_000, { summariser: "Digest" }), files);
    expect(run.requests().filter(isSummarising)).toEqual([]);
    expect(await run.events("context.compacted")).not.toEqual([]);
  });

  it.runIf(FULL)("can be another model, and cannot overfill the window", async () => {
    const wordy = await belay.start(
      counting([], () => ({ text: "On and on. ".repeat(20_000) })),
      { agent: { command: "true" }, acceptance: [HAS_SOURCE] },
    );
    const run = await belay.run(counting(turns), within(16_000, { summariser: wordy.model }), files);
    const [{ summary }] = await run.events("context.compacted");
    expect(summary.by).toBe(wordy.model);
    expect(run.requests().at(-1).text).toContain("On and on.");
    expect(Math.max(...run.requests().map(tokensOf))).toBeLessThan(16_000 * 0.8);
  });
});

it.runIf(FULL)("learns a smaller window from one refusal, and stays within it from then on", async () => {
  const left = [...Object.keys(pages(40)).map((path) => read(path)), finish];
  const next = (request) => {
    if (tokensOf(request) > 20_000) return [{ status: 400, body: "prompt is too long" }, next];
    return [isSummarising(request) ? { text: "SUMMARY" } : left.shift(), next];
  };
  const run = await belay.run([next], { acceptance: [HAS_SOURCE] }, { ...CALCULATOR, ...pages(40) });
  expect(run.verdict).toBe("verified");
  expect(await run.events("model.failed")).toHaveLength(1);
  expect(run.requests().find(isSummarising).text).toContain("Page 5 says");
});

it.runIf(FULL)("lets a later attempt search the turns of an earlier one", async () => {
  const script = [write("note", "The clue is 42.\n"), finish, shell("grep -rl 'clue is 42' /belay/turns"), fix, finish];
  const run = await belay.run(script);
  expect(run.requests()[3].toolResults[0]).toContain("/belay/turns/1.md");
  const { attempt, leftOut } = await belay.api.runs.context.query({ runId: run.runId, turn: 3 });
  expect({ attempt, leftOut }).toMatchObject({
    attempt: 2,
    leftOut: [{ what: "Turns 1 to 2", reason: "earlier_attempt" }],
  });
});

it.runIf(FULL)("shows only the brief of an outside agent, and says so", async () => {
  const run = await belay.run([], { agent: { command: "cat > brief" }, acceptance: [HAS_SOURCE] });
  const { fidelity, caveat, parts } = await belay.api.runs.context.query({ runId: run.runId });
  expect({ fidelity, caveat }).toEqual({
    fidelity: "brief",
    caveat: expect.stringContaining("builds its own context"),
  });
  const { patch } = await belay.api.runs.diff.query({ runId: run.runId });
  expect(patch.replace(/^\+/gm, "")).toContain(parts.map(({ text }) => text).join("\n\n"));
});

it.runIf(FULL)("shows the request that did not fit, and refuses a turn or a part that is not there", async () => {
  const { runId, stopReason } = await belay.run([], within(500));
  expect(stopReason).toBe("model_error");
  const context = (...args) => belay.site.belay("context", runId, ...args);
  expect(JSON.parse((await context("--json")).stdout)).toMatchObject({ turn: 1, fidelity: "rebuilt", window: 500 });
  expect((await context("--part", "Contract")).stdout).toMatch(/^# Objective\n\nadd adds\./);
  for (const args of [
    ["--turn", "2"],
    ["--turn", "x"],
    ["--part", "nothing"],
  ]) {
    expect(await context(...args)).toMatchObject({ code: 2, stdout: "" });
  }
});
