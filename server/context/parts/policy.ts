import { oneLine } from "@/server/base/visible";
import { describeRule } from "@/server/contract/written-rule";
import type { RuledRun } from "@/server/policy/call";
import { rulesOf } from "@/server/policy/match";
import { section, type Part } from "../part";

const MAX_RULES_TOLD = 20;
const LINE_LENGTH = 240;

export const POLICY: Part = {
  name: "policy",
  title: "Policy summary",
  cut: "never",
  text: (run) => section("Policy on tool calls", policySummary(run)),
};

export const UNAVAILABLE_TOOLS: Part = {
  name: "unavailable_tools",
  title: "Tools that are not available",
  cut: "end",
  text: ({ unavailable }) =>
    section(
      "Tools that are not available",
      Object.entries(unavailable).map(([name, problem]) => `${name}: ${problem}`),
    ),
};

/** The rules that hold calls back, a line each, so that the agent need not find them by trial. */
function policySummary(run: RuledRun): string[] {
  const rules = rulesOf(run).filter(({ rule }) => rule.outcome !== "allow");
  const lines = rules
    .slice(0, MAX_RULES_TOLD)
    .map(
      ({ rule }) =>
        `${oneLine(describeRule(rule), LINE_LENGTH)}${rule.reason ? ` (${oneLine(rule.reason, LINE_LENGTH)})` : ""}`,
    );
  const untold = rules.length - lines.length;
  return untold > 0 ? [...lines, `There are ${untold} more rules. A refusal names its rule.`] : lines;
}
