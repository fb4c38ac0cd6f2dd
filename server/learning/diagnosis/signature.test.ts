import { expect, it } from "vitest";
import { newId } from "@/server/base/ids";
import { normalise, programsOf } from "./signature";

it.each([
  [`Broke ${newId("run")} at 2026-03-01T10:00:07.120Z`, "broke run_abcdefghjkmnpq at 9:15."],
  ["left /tmp/belay-x81/a.log behind", "Left  /var/folders/zz/T/b.log behind!"],
  ["3 of 40 rows differ in 4f2a9c1d", "12 of 1,000 rows differ in 0xdeadbeef"],
  ["see https://example.test/pull/7", "See http://other.test/x?y=1"],
  ["job 123e4567-e89b-12d3-a456-426614174000\r\n", `job ${newId("job")}`],
])("reads %j and %j alike", (one, other) => {
  expect(normalise(one)).toBe(normalise(other));
  expect(normalise(normalise(one))).toBe(normalise(one));
});

it.each([
  ["runs python2", "runs python3"],
  ["calls get_configuration", "calls get_documentation"],
  ["reads src/tmp/a.js", "reads src/tmp/b.js"],
  ["no changelog entry", "no migration"],
])("tells %j from %j", (one, other) => expect(normalise(one)).not.toBe(normalise(other)));

it("gives text that Postgres can store, of a bounded size", () => {
  expect(normalise(`a\0b\ud800${"é".repeat(1_000_000)}`)).toMatch(/^a\\x00bé{153}…$/);
});

it.each([
  ["cd app && CI=1 npm test -- a.js | tail -5", ["npm test"]],
  ["npm run -s lint; npm run lint", ["npm run lint"]],
  ["timeout 5 /usr/bin/python3 tasks/one.py", ["python3"]],
  ["sh -c 'git push origin main'", ["git push"]],
  ["echo hello", ["echo"]],
])("names the programs of %j", (script, programs) => expect(programsOf(script)).toEqual(programs));
