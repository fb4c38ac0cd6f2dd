import { expect, it } from "vitest";
import { reportOn } from "./report";

it.each([
  [{ command: "git push" }, "advisory"],
  [{ when: 'command.contains("curl")' }, "advisory"],
  [{ when: 'path.glob("db/**")' }, "advisory"],
  [{ path: "src/**", when: 'has(args.content) && args.content.contains("TODO")' }, "advisory"],
  [{ tool: ["read_file", "write_file"], path: "private/**" }, "advisory"],
  [{ tool: "agent_tool" }, "advisory"],
  [{ path: "db/**" }, "enforced"],
  [{ path: "db/**", when: "run.untrusted" }, "enforced"],
  [{ tool: "write_file", path: "db/**" }, "enforced"],
  [{ tool: "remember" }, "enforced"],
])("says whether a program with tools of its own is held by the rule %j", (rule, hold) => {
  const holdFor = (agent) => {
    const { clauses } = reportOn(JSON.stringify({ objective: "x", agent, policy: [{ ...rule, then: "deny" }] }));
    return clauses.find(({ section }) => section === "policy")?.hold;
  };
  expect([holdFor({ command: "./agent" }), holdFor({ remote: true })]).toEqual([hold, "enforced"]);
});

it("refuses a tool that a remote agent could never call", () => {
  const problemsFor = (agent) => reportOn(JSON.stringify({ objective: "x", agent, tools: ["wait"] })).problems;
  expect(problemsFor({ remote: true })).toMatchObject([{ message: expect.stringContaining("Rename this tool") }]);
  expect(problemsFor({ command: "./agent" })).toEqual([]);
});
