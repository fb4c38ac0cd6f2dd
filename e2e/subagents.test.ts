import { expect, it } from "vitest";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, shell, together } from "./support/scripts";

const belay = useEngine();
const delegate = (task) => call("delegate", { task });
const handBack = (summary) => call("finish", { summary });

it("puts a subagent's gated call in the same inbox, and resumes it in the same place", async () => {
  const script = [
    together(delegate("Fix add, then push."), shell("echo parent")),
    together(fix, shell("git push 2>/dev/null; echo pushed")),
    handBack("Fixed and pushed."),
    finish,
  ];
  const held = await belay.run(script, { approval_required: [{ command: "git push" }] });
  const { items } = await belay.api.approvals.list.query({ runId: held.runId });
  expect(items).toMatchObject([{ tool: "run_command", rule: "approval_required: command git push" }]);

  await belay.api.approvals.decide.mutate({ id: items[0].id, decision: "approve" });
  expect((await held.settled()).verdict).toBe("verified");
  const [, , subagent, parent] = held.requests();
  expect(subagent.toolResults).toEqual([expect.anything(), expect.stringContaining("pushed")]);
  expect(parent.toolResults).toEqual(["Fixed and pushed.\n[Belay] It changed 1 file in your workspace.", expect.stringContaining("parent")]);
  expect((await held.events("agent.claimed")).length).toBe(1);
});

it("gives a subagent no more tools than its parent, and no subagent of its own", async () => {
  const script = [delegate("Look."), together(shell("ls"), delegate("Go deeper.")), handBack("Nothing."), fix, finish];
  const result = await belay.run(script, {
    built_in_tools: ["delegate", "write_file"],
    policy: [{ path: ".env", then: "deny" }],
  });
  expect(JSON.stringify(result.requests()[1])).toContain("deny changes to .env");
  expect(result.requests()[2].toolResults).toEqual([
    expect.stringContaining('no tool "run_command"'),
    expect.stringContaining('no tool "delegate"'),
  ]);
  expect(result.verdict).toBe("verified");
});
