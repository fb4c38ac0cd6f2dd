import fc from "fast-check";
import { expect, it } from "vitest";
import { changedSinceFailure, loopRecovery, NO_CALLS, watched } from "./loops";

const seen = (command, output = "same", more = {}) => ({
  tool: "run_command",
  args: { command },
  status: "ok",
  output,
  tree: "t",
  heard: 0,
  ...more,
});
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const [A, B, C] = ["a", "b", "c"].map((command) => seen(command));

/** Such as ["warn 3", "stop 5"], with one call a turn unless a call names its own. */
function remedies(calls) {
  const given = [];
  let watch = NO_CALLS;
  for (const [index, each] of calls.entries()) {
    const call = { turn: index + 1, ...each };
    const remedy = loopRecovery(watch, call)?.remedy;
    if (remedy) given.push(`${remedy} ${index + 1}`);
    if (remedy === "stop") break;
    watch = { ...watched(watch, call), ...(remedy && { warned: call }) };
  }
  return given;
}

it.each([
  ["one call", times(9, () => A), ["warn 3", "stop 5"]],
  ["two calls in alternation", times(9, () => [A, B]), ["warn 6", "stop 10"]],
  ["a cycle of three", times(9, () => [A, B, C]), ["warn 9", "stop 15"]],
  ["a cycle of three that holds a call twice", times(9, () => [A, A, B]), ["warn 9", "stop 15"]],
  ["a refused call", times(9, () => seen("a", "No.", { status: "refused" })), ["warn 3", "stop 5"]],
  ["two edits that undo each other", times(9, () => [A, { ...B, tree: "u" }]), ["warn 6", "stop 10"]],
  ["a loop that is left and entered again", times(3, () => [A, A, A, B]), ["warn 3", "stop 7"]],
  ["a wait that never ends", times(30, () => seen("sleep 30; cat state")), ["warn 20", "stop 22"]],
  ["a sleep and a look in turn", times(30, () => [seen("sleep 5"), A]), ["warn 40", "stop 44"]],
  [
    "output that differs only in timings and temporary names",
    times(9, (n) =>
      seen("a", `1 failed in 0.${n}1s (${n} ms)\nduration_ms: ${n}.5\n/tmp/tmp${n}x/out at 0x7f00aa0${n}`),
    ),
    ["warn 3", "stop 5"],
  ],
])("warns once of %s, and then stops it", (_name, calls, expected) => {
  expect(remedies(calls)).toEqual(expected);
});

it.each([
  ["polling whose output changes", (n) => seen("a", `${n}% done`)],
  ["a job that counts its seconds", (n) => seen("a", `running for ${n}s`)],
  ["a log with clock times", (n) => seen("a", `12:00:${n} alive`)],
  ["a repeat after the files changed", (n) => seen("a", "same", { tree: `t${n}` })],
  ["a repeat after a person spoke", (n) => seen("a", "same", { heard: n })],
  ["the same words with another image", (n) => seen("a", "same", { images: [{ blob: `b${n}` }] })],
])("takes %s for no loop", (_name, make) => {
  expect(remedies(times(50, make))).toEqual([]);
});

it("lets the agent read the warning before it stops", () => {
  expect(remedies([...times(8, () => ({ ...A, turn: 1 })), B])).toEqual(["warn 3"]);
});

it("gives another loop a warning of its own", () => {
  expect(remedies([A, A, A, B, B, B])).toEqual(["warn 3", "warn 6"]);
});

it("never stops without a warning, and stops every endless short cycle", () => {
  const calls = (constraints) => fc.array(fc.constantFrom(A, B, C), constraints);
  const property = fc.property(calls({ maxLength: 12 }), calls({ minLength: 1, maxLength: 3 }), (lead, cycle) => {
    const given = remedies([...lead, ...times(9, () => cycle)]);
    expect([given[0], given.at(-1)]).toEqual([expect.stringMatching(/^warn/), expect.stringMatching(/^stop/)]);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

it("names what a retry changed", () => {
  const failed = (failure) => seen("a", "No.", { status: "error", failure, turn: 1 });
  const changed = (calls, retry) =>
    changedSinceFailure(calls.reduce(watched, NO_CALLS), { ...retry, turn: 9 })?.map(({ condition }) => condition);
  const edit = { ...B, tool: "edit_file", tree: "u" };
  expect(changed([failed("invalid_arguments")], B)).toEqual(["arguments"]);
  expect(changed([failed("tool_error"), edit], A)).toEqual(["files"]);
  expect(changed([failed("permission_denied")], { ...A, heard: 1 })).toEqual(["answer"]);
  expect(changed([failed("tool_error"), seen("sleep 3")], A)).toEqual(["time"]);
  expect(changed([failed("tool_error")], A)).toEqual([]);
  expect(changed([failed("tool_error")], B)).toBeUndefined();
});
