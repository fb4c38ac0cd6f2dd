import { expect, test } from "vitest";
import { seqOf, Story } from "./story";

const replied = (...parts) => ({ type: "model.replied", turn: 1, reply: { parts, ending: "complete" } });
const call = (id) => ({ type: "call", id, name: "run_command", args: {} });

function storyOf(...events) {
  const story = new Story();
  events.forEach((event, index) => story.add({ ...event, seq: index + 1 }));
  return story;
}

/** Each entry as its kind and the seq of its events. */
function told(...events) {
  return storyOf(...events)
    .chapters.flatMap(({ entries }) => entries)
    .map(({ kind, events: own }) => `${kind} ${own.map(({ seq }) => seq)}`);
}

test("gives each call its own approval, changes and result", () => {
  expect(
    told(
      replied({ type: "text", text: "Two calls." }, call("a"), call("b")),
      { type: "approval.requested", request: { id: "apr", callId: "b" } },
      { type: "call.started", callId: "a" },
      { type: "workspace.changed" },
      { type: "call.finished", callId: "a" },
      { type: "approval.answered", approvalId: "apr" },
      { type: "call.finished", callId: "b" },
    ),
  ).toEqual(["words 1", "call 1,3,4,5", "call 1,2,6,7"]);
});

test("tells apart the calls of two turns that share an id", () => {
  const finished = { type: "call.finished", callId: "a" };
  expect(told(replied(call("a")), finished, replied(call("a")), finished)).toEqual(["call 1,2", "call 3,4"]);
});

test("shows an interrupted verification and its repeat as two", () => {
  const types = [
    "verification.started",
    "check.started",
    "run.leased",
    "run.interrupted",
    "verification.started",
    "verification.finished",
  ];
  expect(told(...types.map((type) => ({ type })))).toEqual(["verification 1,2", "event 4", "verification 5,6"]);
});

test("shows words alone once, as a finish, and shows an empty reply", () => {
  expect(told(replied({ type: "text", text: "Done." }), replied())).toEqual(["call 1", "words 2"]);
});

test("keeps a judge's rulings in their verification, and shows a person's by itself", () => {
  const types = [
    "verification.started",
    "judge.replied",
    "sentence.ruled",
    "verification.finished",
    "run.finished",
    "sentence.ruled",
  ];
  expect(told(...types.map((type) => ({ type })))).toEqual(["verification 1,2,3,4", "event 5", "event 6"]);
});

test("keeps an effect's steps with its call, and also shows what was learnt after the finish", () => {
  const moved = { type: "effect.moved", effectId: "eff" };
  expect(
    told(
      replied(call("a")),
      { type: "policy.loaded" },
      { type: "effect.prepared", effectId: "eff", callId: "a" },
      { type: "effect.deferred", effectId: "eff" },
      { type: "run.finished" },
      moved,
    ),
  ).toEqual(["event 2", "call 1,3,4,6", "event 5", "event 6"]);
});

test("puts a subagent's steps below the call that delegated, although they share its id", () => {
  const finished = (callId) => ({ type: "call.finished", callId });
  expect(
    told(
      replied(call("a"), call("b")),
      { type: "call.started", callId: "a" },
      { type: "subagent.started" },
      replied(call("a")),
      finished("a"),
      { type: "subagent.finished" },
      finished("a"),
      finished("b"),
    ),
  ).toEqual(["call 1,2,7", "call 4,5", "call 1,8"]);
});

test("leads a link to the call that owns its event, and to the step before an event that it leaves out", () => {
  const story = storyOf(
    replied({ type: "text", text: "Two calls." }, call("a"), call("b")),
    { type: "call.finished", callId: "a" },
    { type: "call.finished", callId: "b" },
    { type: "spend.reserved" },
  );
  const { entries } = story.chapters[0];
  expect([1, 2, 3, 4, 5].map((seq) => entries.indexOf(story.entryAt(seq)))).toEqual([0, 1, 2, 2, -1]);
  expect(entries.map(seqOf)).toEqual([1, 2, 3]);
  expect(story.rawEntryAt(4).event.type).toBe("spend.reserved");
});
