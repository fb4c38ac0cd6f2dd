import { oneLine } from "@/server/base/visible";
import { describeRule } from "@/server/contract/written-rule";
import type { RuledRun } from "@/server/policy/call";
import { rulesOf } from "@/server/policy/match";

const MAX_RULES_TOLD = 20;
const LINE_LENGTH = 240;

/** The rules that hold calls back, a line each, so that the agent need not find them by trial. */
export function policySummary(run: RuledRun): string[] {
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
