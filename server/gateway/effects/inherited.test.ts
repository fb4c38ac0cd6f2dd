import { expect, it } from "vitest";
import { inheritedGap } from "@/server/receipt/control";
import { targetOf } from "@/server/run/rights";
import { after, startedRun } from "@/server/run/testing/runs";
import { withEffects } from "@/server/run/verdict";
import { inheritedHold, inheritedTwin } from "./inherited";

const ARGS = { ref: "a" };
const http = (name, url = "https://billing.example/invoices") => ({ name, kind: "http", action: `POST ${url}` });
const mcp = (server) => ({ name: `${server}__pay`, kind: "mcp", remoteName: "pay", host: "bank.example:443" });
const sentBy = (tool) => ({
  id: "eff_1",
  runId: "run_0",
  tool: tool.name,
  target: targetOf(tool),
  args: ARGS,
  state: "verified",
});

it.each([
  ["a renamed tool", "reused", http("send"), [http("bill")]],
  ["a tool of a renamed MCP server", "reused", mcp("old"), [mcp("new")]],
  ["a second tool that goes to the same place", "held", http("send"), [http("bill"), http("send")]],
  ["a tool that keeps its name and goes elsewhere", "held", http("send"), [http("send", "https://live.example/")]],
  ["another tool", "free", http("send"), [http("mail", "https://mail.example/")]],
])("a fork's equal call of %s is %s", (_, expected, before, tools) => {
  const run = { ...startedRun(), tools, inheritedEffects: [sentBy(before)] };
  const held = inheritedHold(run, tools[0]) ? "held" : "free";
  expect(inheritedTwin(run, tools[0], ARGS) ? "reused" : held).toBe(expected);
});

it("does not verify a fork that relies on an effect which has since been rolled back", () => {
  const effect = sentBy(http("send"));
  const reused = { type: "effect.reused", effectId: effect.id, callId: "c" };
  const run = after(startedRun(), [{ type: "effects.inherited", effects: [effect] }, reused]);
  expect(withEffects(run, "verified")).toBe("verified");
  const undone = { ...effect, undoneBy: "run_2" };
  expect(withEffects(after(run, [{ type: "effects.inherited", effects: [undone] }]), "verified")).toBe("unverified");
  expect(inheritedGap(undone).reason).toContain("run_2 rolled back");
});
