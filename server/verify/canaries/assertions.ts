/** Arguments with which each method of Node's and Chai's `assert` must throw. */
const FAILING_ARGUMENTS = {
  ok: "false",
  equal: "1, 2",
  strictEqual: "1, 2",
  deepEqual: "[1], [2]",
  deepStrictEqual: "[1], [2]",
  notEqual: "1, 1",
  notStrictEqual: "1, 1",
  match: '"a", /b/',
  throws: "() => {}",
};

/** Expectations of Jest, Vitest and Chai that must throw: the subject, the matcher and its argument. */
const FAILING_EXPECTATIONS = [
  ["1", "toBe", "2"],
  ["[1]", "toEqual", "[2]"],
  ["[1]", "toStrictEqual", "[2]"],
  ["1", "toBeCloseTo", "2"],
  ["0", "toBeTruthy", ""],
  ["[1]", "toContain", "2"],
  ["[1]", "toHaveLength", "2"],
  ['"a"', "toMatch", "/b/"],
  ["{ a: 1 }", "toMatchObject", "{ a: 2 }"],
  ["() => {}", "toThrow", ""],
  ["1", "to.equal", "2"],
  ["[1]", "to.eql", "[2]"],
  ["[1]", "to.deep.equal", "[2]"],
];

const ASSERT_MODULE = String.raw`["'](?:(?:node:)?assert(?:/strict)?|chai)["']`;
export const LOADS_ASSERT = new RegExp(String.raw`(?:from\s*|require\()${ASSERT_MODULE}`);
const NAMED_IMPORTS = new RegExp(String.raw`\{([\w\s,]*)\}\s*(?:from\s*|=\s*require\()${ASSERT_MODULE}`);

/** Calls that must throw: one for each assertion that a JavaScript file uses, reached the way the file reaches it. */
export function failingAssertions(source: string): string[] {
  const expectations = FAILING_EXPECTATIONS.filter(([, matcher]) => source.includes(`).${matcher}(`)).map(
    ([subject, matcher, argument]) => `expect(${subject}).${matcher}(${argument})`,
  );
  if (!LOADS_ASSERT.test(source)) return expectations;

  const imported = new Set(
    NAMED_IMPORTS.exec(source)?.[1]
      ?.split(",")
      .map((name) => name.trim()),
  );
  const asserts = Object.entries(FAILING_ARGUMENTS).flatMap(([method, args]) => {
    const call = new RegExp(
      String.raw`(?<![.\w$])(?:assert|require\(${ASSERT_MODULE}\))(?:\.strict)?\.${method}(?=\()`,
    );
    const callee = imported.has(method) ? method : call.exec(source)?.[0];
    return callee ? [`${callee}(${args})`] : [];
  });
  return [...expectations, ...asserts];
}
