import fc from "fast-check";
import { expect, test } from "vitest";
import { contractOf } from "@/server/contract/testing/contracts";
import { pathMatcher, violations } from "./paths";

test.each<[string[], string[], string[]]>([
  [[".env"], [".env", "./a/../.env"], ["a/.env", ".envrc", "../.env", "/.env"]],
  [["**"], [".git/config", "a\nb/c\n", "\n", "-a b"], ["../a"]],
  [["."], ["a", "a/b"], ["a/../.."]],
  [["src"], ["src", "src/a/.b"], ["src2/a", "lib/src/a", "SRC/a"]],
  [["./src/"], ["src/a/b"], ["srcs"]],
  [["src/**"], ["src/.a/b", "src/a\nb.ts", "src/\n/b"], ["src/../a", "src\n/a", "src\\a"]],
  [["src/*"], ["src/a", "src/.a"], ["src/a/b"]],
  [["*.md"], ["a.md", "a\nb.md"], ["docs/a.md", "a.md\n"]],
  [["**/*.md"], ["a.md", "docs/a.md"], ["a.mdx"]],
  [["packages/*/test"], ["packages/a/test/b/c"], ["packages/a/src/c"]],
  [["packages/*/"], ["packages/a/b/c"], ["lib/a"]],
  [["{src,test}"], ["src/a", "test/b"], ["lib/a"]],
  [["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/x/page.tsx"]],
  [["app/(shop)/[[...slug]]/**"], ["app/(shop)/[[...slug]]/a"], ["app/shop/[[...slug]]/a"]],
  [["c++/**", "routes/$id/*"], ["c++/a", "routes/$id/a"], ["cc/a"]],
  [
    ["v[0-9]/**", "*.@(js|ts)"],
    ["v1/a", "a.ts"],
    ["vx/a", "a.py"],
  ],
  [["caf\u00e9/**"], ["cafe\u0301/a"], ["cafe/a"]],
  [["!src/gen", "src/**"], ["src/a"], ["src/gen/a", "lib/a"]],
  [["!vendor/**"], ["a"], ["vendor/a"]],
  [[], [], ["a"]],
])("%j matches %j and not %j", (patterns, matching, others) => {
  expect([...matching, ...others].filter(pathMatcher(patterns))).toEqual(matching);
});

test("any path matches itself, its folder and **, however it is spelt", () => {
  const name = fc
    .string({ unit: fc.constantFrom(..."ab.-!*?+@[](){},|^$\\\"' \né"), minLength: 1, maxLength: 6 })
    .filter((text) => text !== "." && text !== "..");
  fc.assert(
    fc.property(name, name, (folder, file) => {
      const path = `top/${folder}/${file}`;
      for (const pattern of [path, `top/${folder}`, "top/**", "**"]) {
        expect(pathMatcher([pattern])(`./x/..//${path}`)).toBe(true);
        expect(pathMatcher(["**", `!${pattern}`])(path)).toBe(false);
      }
    }),
    { seed: 20, numRuns: 500 },
  );
});

test("both sides of a rename count, and protect wins over scope", () => {
  const contract = contractOf("objective: x\nscope: src\nconstraints: { protect: [test, src/keep.ts] }");
  expect(
    violations(contract, [
      { path: "src/a.ts", change: "modified" },
      { path: "src/b.ts", from: "test/b.ts", change: "renamed" },
      { path: "lib/keep.ts", from: "src/keep.ts", change: "renamed" },
    ]),
  ).toEqual([
    { path: "test/b.ts", clause: "protect" },
    { path: "src/keep.ts", clause: "protect" },
    { path: "lib/keep.ts", clause: "scope" },
  ]);
});

test("with no scope paths, every path is in scope", () => {
  expect(violations(contractOf("objective: x\nscope: Only the docs."), [{ path: ".a/b", change: "added" }])).toEqual(
    [],
  );
});
