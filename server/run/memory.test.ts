import { expect, it } from "vitest";
import { notesOf, topicOf, wordingOf } from "./memory";

it.each([
  ["Use the cache.", "use cache", true],
  ["A “retry” helps!", "retry helps", true],
  ["Use the cache.", "Do not use the cache.", false],
  ["Run a before b.", "Run b before a.", false],
  ["The offset is -1.", "The offset is 1.", false],
  ["The limit is 1.5", "The limit is 15", false],
])("decides whether %j and %j are duplicates", (one, other, same) => {
  expect(wordingOf(one) === wordingOf(other)).toBe(same);
});

it.each([
  ["The dev port is 3000.", "dev port"],
  ["The runner is now `vitest`", "runner"],
  ["The suite is slow.", undefined],
])("reads a topic from %j only if it states a value", (text, topic) => {
  expect(topicOf({ kind: "fact", text })).toBe(topic);
});

it("lets a run's later notes merge with or supersede its earlier ones", () => {
  const notes = notesOf([
    { kind: "fact", text: "The port is 1." },
    { kind: "decision", text: "Use plus." },
    { kind: "progress", text: "Read it." },
    { kind: "fact", text: "The port is 2." },
    { kind: "decision", text: "Use minus.", replaces: "note-2" },
    { kind: "progress", text: "read it" },
  ]);
  expect(notes.map(({ fate }) => fate ?? "").join()).toBe("superseded,superseded,merged,,,");
});
