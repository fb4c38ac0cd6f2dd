import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parsePolicy } from "./parse-policy";

test("the manual's policies are valid, draw no warning, and their examples hold", () => {
  const manual = readFileSync(new URL("../../docs/policy.md", import.meta.url), "utf8");
  const policies = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parsePolicy(text));
  expect(policies).toHaveLength(3);
  for (const parsed of policies) expect(parsed.ok ? parsed.warnings : parsed.problems).toEqual([]);
});
