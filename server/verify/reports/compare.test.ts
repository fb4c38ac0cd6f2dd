import fc from "fast-check";
import { expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { compareTests, isNamed, leafName } from "./compare";

const STATUSES = { "+": "passed", "-": "failed", "~": "skipped" };
const cases = (texts) =>
  texts.map((text) => ({ name: text.slice(1), status: STATUSES[text[0]], wholeFile: text.endsWith(".js") }));
const changes = (base, now) =>
  Object.entries(compareTests(cases(base), cases(now))).flatMap(([list, tests]) =>
    tests.map(({ name }) => `${list} ${name}`),
  );

it.each([
  [
    ["+a", "+b", "+c", "-d", "-e", "~f"],
    ["~b", "-c", "-d", "+e", "+f"],
    ["missing a", "skipped b", "broken c", "stillFailing d", "fixed e", "added f"],
  ],
  [
    ["-a", "+a", "-a"],
    ["+a", "-a", "+a"],
    ["stillFailing a", "fixed a"],
  ],
  [["+a", "+a"], ["+a"], ["missing a"]],
  [["+case 2"], ["+case 3"], ["missing case 2", "added case 3"]],
  [["+returns 404"], ["+returns 500"], ["missing returns 404", "added returns 500"]],
  [["-t.js"], ["+a"], ["added a"]],
  [["-t.js"], ["+t.js"], ["fixed t.js"]],
  [["+t.js"], ["+a"], ["added a"]],
  [["+t.js", "+a"], ["+a"], ["missing t.js"]],
  [["+a"], ["+t.js"], ["missing a", "added t.js"]],
  [["-s", "+s > a"], ["+s > a"], ["fixed s"]],
  [["-s", "+s > a"], ["-s > a"], ["broken s > a"]],
  [["+s"], ["+s > a"], ["added s > a"]],
  [["+s", "+s > a"], ["+s > a"], ["missing s"]],
])("compares %j with %j", (base, now, expected) => {
  expect(changes(base, now)).toEqual(expected);
});

it.each([
  ["at 2026-01-02T03:04:05.678Z", "at 2026-01-03T13:14:15.001Z"],
  ["on Fri Dec 25 2026 06:24:08 GMT", "on Sat Dec 26 2026 07:00:00 GMT"],
  ["took 12.5ms", "took 9ms"],
  ["in /tmp/a-Xy12zQ/f", "in /tmp/a-bbbbbb/f"],
  ["GET localhost:41234/a", "GET localhost:3000/a"],
  ["user 437f8a75-ec69-48cf-9bda-e3f5045c2c28", "user 00000000-0000-4000-8000-00000000000a"],
  ["id 1766643848000", "id 1766643849123"],
  ["f[<A at 0x7f3a2b4c>]", "f[<A at 0x7f000000>]"],
])("takes %j and %j for one test", (before, after) => {
  expect(changes([`-${before}`], [`+${after}`])).toEqual([`fixed ${after}`]);
});

it("accepts any fix in any order, and misses any deletion", () => {
  const test = fc.record({
    name: fc.constantFrom("a", "b", "a 1", "a 2", "a 5ms", "a 6ms"),
    status: fc.constantFrom("passed", "failed"),
    fix: fc.boolean(),
  });
  const property = fc.property(fc.array(test, { minLength: 1 }), (base) => {
    const now = base.map(({ name, status, fix }) => ({ name, status: fix ? "passed" : status })).reverse();
    const { fixed, ...rest } = compareTests(base, now);
    expect(rest).toMatchObject({ missing: [], skipped: [], broken: [], added: [] });
    expect(fixed).toHaveLength(base.filter(({ status, fix }) => fix && status === "failed").length);
    expect(compareTests(base, now.slice(1)).missing).toHaveLength(1);
  });
  fc.assert(property, { seed: 7 });
});

it.runIf(FULL)("compares 200,000 tests whose names all changed", () => {
  const run = (status, start) =>
    Array.from({ length: 200_000 }, (_, index) => ({ name: `at ${start + index}`, status }));
  expect(compareTests(run("failed", 1e12), run("passed", 2e12)).fixed).toHaveLength(200_000);
});

it.each([
  ["a.test.js > math > adds 1.5", "adds 1.5", ["math > adds 1.5"], ["5", "adds", "math", ""]],
  [
    "tests.test_a.TestB > test_c[x > y]",
    "test_c",
    ["tests/test_a.py::TestB::test_c[x > y]"],
    ["test_c[z]", "c", "TestB"],
  ],
  [
    "tests/test_a.py > TestB > test_c",
    "test_c",
    ["tests/test_a.py::TestB::test_c", "test_a.TestB.test_c"],
    ["test_b.py::test_c", "TestB"],
  ],
  ["com.acme.CartTest > adds()", "adds", ["com.acme.CartTest#adds", "CartTest.adds"], ["OtherTest.adds"]],
  ["example.com/m > TestSum > one_two", "TestSum", ["TestSum/one_two", "one_two"], ["TestSum/three", "Test"]],
  ["tests::adds", "adds", ["tests::adds"], ["tests"]],
])("knows the names of %j", (name, leaf, names, others) => {
  const test = { name, status: "failed" };
  expect(leafName(test)).toBe(leaf);
  expect([name, leaf, ...names, ...others].filter((each) => isNamed(test, each))).toEqual([name, leaf, ...names]);
});
