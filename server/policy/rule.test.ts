import { expect, test } from "vitest";
import { contractOf } from "@/server/contract/testing/contracts";
import { ruleOn as ruleOnCall } from "./rule";

const ruleOn = (contract, { writes, ...call }) =>
  ruleOnCall(
    { contract, policy: [], effects: [], callCounts: {}, untrustedTools: [] },
    { args: {}, risk: "reversible", path: writes, ...call },
  );

const contract = contractOf(`
objective: x
scope: [src, db]
constraints:
  - protect: db/schema.sql
approval_required:
  - Any change to prices.
  - command: [git push, npm publish]
  - path: [db/**, secrets/**]
  - tool: edit_file
`);

test.each([
  { tool: "write_file", writes: "src/prices.ts" },
  { tool: "run_command", command: "npm test" },
  { tool: "read_file" },
])("allows %j", (call) => {
  expect(ruleOn(contract, call)).toMatchObject({ outcome: "allow" });
});

test.each([
  [{ tool: "write_file", writes: "db/1.sql" }, "path db/**"],
  [{ tool: "edit_file", writes: "src/a.ts" }, "tool edit_file"],
  [{ tool: "run_command", command: "npm test && git push" }, "command git push"],
  [{ tool: "run_command", command: "$A" }, "command git push, npm publish"],
])("asks about %j, and names the clause", (call, rule) => {
  expect(ruleOn(contract, call)).toMatchObject({ outcome: "ask", rule: `approval_required: ${rule}` });
});

test.each([
  ["src/../db/schema.sql", "constraints: protect db/schema.sql", "Leave it as it is"],
  ["secrets/a", "scope: src, db", "Change only paths that match: src, db"],
  ["../a", "workspace", "outside the workspace"],
  ["/etc/a", "workspace", "outside the workspace"],
])("denies a write to %s, even where another clause would only ask", (writes, rule, reason) => {
  expect(ruleOn(contract, { tool: "edit_file", writes })).toMatchObject({
    outcome: "deny",
    rule,
    reason: expect.stringContaining(reason),
  });
});
