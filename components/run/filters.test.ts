import { expect, test } from "vitest";
import { filtersIn, sieveOf } from "./filters";
import { matchIn, patternOf } from "./search";
import { Story } from "./story";

const run = (id, command) => ({ type: "call", id, name: "run_command", args: { command, timeout_s: 77 } });
const finished = (callId, status, output) => ({ type: "call.finished", callId, status, output });

function newStory() {
  const story = new Story();
  let seq = 0;
  const add = (...events) => events.forEach((event) => story.add({ ...event, seq: (seq += 1), hash: "cafe" }));
  const parts = [{ type: "text", text: "Lint, then test." }, run("a", "npm run lint"), run("b", "npm test")];
  add(
    { type: "attempt.started", attempt: 1 },
    { type: "model.replied", turn: 1, reply: { parts, ending: "complete" } },
    finished("a", "ok", "first line\nfound \x1b[33m2\x1b[0m  (minor) warnings\nlast line"),
  );
  return { story, add };
}

function keysUnder(query, story, sieve = sieveOf(filtersIn(new URLSearchParams(query)))) {
  return sieve(story.chapters).map((row) => row.title ?? row.key);
}

test.each([
  ["", ["Start", "Attempt 1", "2", "2.0", "2.1"]],
  ["q=NPM+TEST", ["Attempt 1", "2.1"]],
  ["q=lint", ["Attempt 1", "2", "2.0"]],
  ["q=lint&show=commands", ["Attempt 1", "2.0"]],
  ["q=found+2+(minor)", ["Attempt 1", "2.0"]],
  ["q=77", ["Attempt 1", "2.0", "2.1"]],
  ["q=.*", []],
  ["q=cafe", []],
  ["q=33m", []],
  ["attempt=2", []],
  ["show=events&q=call.fin", ["Attempt 1", "raw 3"]],
  ["show=toString&attempt=x", ["Start", "Attempt 1", "2", "2.0", "2.1"]],
])("the query %j keeps the right rows", (query, keys) => {
  expect(keysUnder(query, newStory().story)).toEqual(keys);
});

test("a step joins the filtered rows once a later event makes it fit", () => {
  const { story, add } = newStory();
  const sieve = sieveOf({ q: "", show: "problems", attempt: 1 });
  expect(keysUnder("", story, sieve)).toEqual([]);
  add(finished("b", "error", "1 failed"));
  expect(keysUnder("", story, sieve)).toEqual(["Attempt 1", "2.1"]);
});

test("a match comes with the rest of its own line", () => {
  const match = matchIn(newStory().story.entryAt(3), patternOf("2 (MINOR)"));
  expect(match).toEqual({ before: "found ", found: "2 (minor)", after: " warnings" });
});
