import { expect, test } from "vitest";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseTools } from "./parse-tools";

test.each([
  ["too deep", "[".repeat(300)],
  ["too large", "#".repeat(300_000)],
])("names the file at hand, not a contract, when it is %s", (_, text) => {
  expect(parseTools(text)).toMatchObject({ problems: [{ message: expect.stringMatching(/^the tools file is/) }] });
  expect(parsePolicy(text)).toMatchObject({ problems: [{ message: expect.stringMatching(/^the policy is/) }] });
});
