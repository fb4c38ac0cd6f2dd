import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { BelayError } from "@/server/base/errors";
import { packageRoot } from "@/server/machine/package-root";
import { readSettings } from "@/server/machine/settings";
import { openModel } from "./open";
import { MAX_REPLAY_BYTES, parseReplay } from "./replay-file";
import { resolveModel } from "./resolve";
import { callsOf, failureOf, memoryBlobs, open, replyOf, requestOf } from "./testing/harness";

const TURNS = `- text: Reading.
  calls:
    - { tool: read_file, args: { path: a.txt } }
    - tool: list_directory
- calls: [{ tool: finish }]
`;

async function folderWith(content: string | Uint8Array) {
  const directory = await mkdtemp(join(tmpdir(), "belay-replay-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  await writeFile(join(directory, "turns.yaml"), content);
  return directory;
}

async function play(content: string | Uint8Array) {
  return open(`replay/${await folderWith(content)}/turns.yaml`, {});
}

test("plays the entry of the run's turn from the blob, for free", async () => {
  const directory = await folderWith(TURNS);
  const context = { settings: readSettings({}), blobs: memoryBlobs() };
  const facts = await resolveModel({ id: "replay/turns.yaml", directory, ...context });
  expect(facts).toMatchObject({ id: "replay/turns.yaml", scripted: true, priced: true });
  await rm(join(directory, "turns.yaml"));

  const second = await replyOf(await openModel(facts, context), undefined, 2);
  const first = await replyOf(await openModel(facts, context), undefined, 1);
  expect(second.parts).toMatchObject([{ name: "finish" }]);
  expect(first).toMatchObject({
    ending: "complete",
    parts: [{ text: "Reading." }, { name: "read_file", args: { path: "a.txt" } }, { name: "list_directory", args: {} }],
    usage: { inputTokens: 0, outputTokens: 0, usd: 0, estimated: false },
  });
  expect(new Set(callsOf([...first.parts, ...second.parts]).map(({ id }) => id)).size).toBe(3);
});

test("says so when it runs out of turns", async () => {
  const failure = await failureOf(await play(TURNS), 3);
  expect(failure).toMatchObject({
    retryable: false,
    message: expect.stringMatching(/ran out of turns.*has 2.*turn 3/),
  });
});

test("reads a BOM, CRLF and a turns key like the plain file", async () => {
  const dressed = await play(`\uFEFF---\nturns:\n${TURNS}`.replaceAll("\n", "\r\n"));
  expect(await replyOf(dressed)).toEqual(await replyOf(await play(TURNS)));
});

test("a delay holds the reply until the run is cancelled", async () => {
  const controller = new AbortController();
  const reply = (await play("- delay_ms: 3600000")).reply(requestOf(), controller.signal);
  controller.abort("cancelled");
  await expect(reply).rejects.toBe("cancelled");
});

test.each([
  ["", ":1:1 A replay file is a list"],
  ["steps: []", ':1:1 unknown key "steps"'],
  ["- text: a\n- txet: b", ':2:3 unknown key "txet"'],
  ["- calls:\n    - name: x", ':2:7 unknown key "name"'],
  ["- calls:\n    - args: {}", ':2:7 "tool" must be'],
  ["- calls:\n    - tool: x\n      args: [1]", ':3:13 "args" must be a mapping'],
  ["turns:\n  - text: 42", ':2:11 "text" must be a string'],
  ["- delay_ms: -1", ':1:13 "delay_ms" must be a number'],
  ["- hello", ":1:3 A turn is a mapping"],
  ["- text: a\n  text: b", ":2:3 this key is repeated"],
  ["- text: *nothing", "alias"],
  ["- calls: [{tool: x, args: &a {again: *a}}]", "nest at most"],
])("refuses %j with its place", async (content, cause) => {
  await expect(play(content)).rejects.toMatchObject({ kind: "bad_input", message: expect.stringContaining(cause) });
});

test("refuses a file that is too large, as it is or with its aliases written out", async () => {
  await expect(play("#".repeat(MAX_REPLAY_BYTES + 1))).rejects.toThrow("more than 4 MiB");
  await expect(play(`- text: &a ${"a".repeat(100_000)}\n${"- text: *a\n".repeat(50)}`)).rejects.toThrow("4 MiB");
  const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  await expect(play(`- calls: [{tool: x, args: {k0: &a0 [a], ${levels.join(", ")}}}]`)).rejects.toThrow("alias");
});

test("refuses what is not a readable text file", async () => {
  const directory = await folderWith(Buffer.from("- text: café", "latin1"));
  execFileSync("mkfifo", [join(directory, "pipe")]);
  await expect(open(`replay/${directory}/turns.yaml`, {})).rejects.toThrow("not UTF-8");
  await expect(open(`replay/${directory}/absent.yaml`, {})).rejects.toThrow("absent.yaml does not exist");
  await expect(open(`replay/${directory}`, {})).rejects.toThrow("is not a file");
  await expect(open(`replay/${directory}/pipe`, {})).rejects.toThrow("is not a file");
  await expect(open("replay/turns.yaml", {})).rejects.toThrow("Give an absolute path");
  await expect(open("replay/", {})).rejects.toThrow("replay/FILE");
});

test("reads any turns the same from JSON and from YAML", () => {
  const text = fc.string({ unit: "grapheme" });
  const call = fc.record({ tool: fc.constant("a"), args: fc.record({ content: text, n: fc.integer() }) });
  const turns = fc.array(fc.record({ text, calls: fc.array(call, { maxLength: 2 }) }), { maxLength: 3 });
  const property = fc.property(turns, (expected) => {
    expect(parseReplay(JSON.stringify(expected, null, "\t"), "f")).toEqual(expected);
    expect(parseReplay(stringify({ turns: expected }), "f")).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test("reads any text, or refuses it in one line with a place", () => {
  const unit = fc.constantFrom(
    "- ",
    "text: ",
    "calls: ",
    "turns: ",
    "\n",
    " ",
    "\t",
    "&a ",
    "*a",
    "<<: ",
    ...'[]{}",a?',
  );
  const property = fc.property(fc.string({ unit, maxLength: 12 }), (text) => {
    try {
      expect(parseReplay(text, "f")).toBeInstanceOf(Array);
    } catch (error) {
      expect(error).toBeInstanceOf(BelayError);
      expect((error as Error).message).toMatch(/^f:[1-9]\d*:[1-9]\d* .+$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("plays the manual's example", async () => {
  const manual = await readFile(join(packageRoot(), "docs/models.md"), "utf8");
  const model = await play(/```yaml\n(# turns\.yaml\n[^`]+)```/.exec(manual)![1]!);
  expect(callsOf((await replyOf(model, undefined, 3)).parts)).toMatchObject([{ name: "finish" }]);
});

test("one file holds the turns of every stage of a workflow", () => {
  const text = "stages:\n  plan: [{ text: Planning. }]\n  build: [{ text: Building. }]\n";
  expect(parseReplay(text, "turns.yaml", "build")).toEqual([{ text: "Building." }]);
  expect(() => parseReplay(text, "turns.yaml", "ship")).toThrow(
    'turns.yaml:1:1 "stages" has no turns for the stage "ship"',
  );
  expect(() => parseReplay(text, "turns.yaml")).toThrow("is for a workflow");
  expect(() => parseReplay(`${text}  ship: [{ txet: x }]`, "turns.yaml", "plan")).toThrow(
    'turns.yaml:4:12 unknown key "txet"',
  );
});
