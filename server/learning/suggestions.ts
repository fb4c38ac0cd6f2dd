import type { PolicyVersion } from "@/server/journal/policies";
import type { RuledRun } from "@/server/policy/call";
import type { Level } from "@/server/run/rights";
import { amendedFile, amendmentFor, instructionsFor, withAmendedContract } from "./amendment";
import type { Past, PastCall } from "./past-calls";
import { answerTo, paced, replay, REPLAY_TIME_LIMIT_MS, ruleAgain, withLayer, type Draft, type Replay } from "./replay";

const MIN_APPROVALS = 5;
const MAX_SUGGESTIONS = 10;

export interface Suggestion {
  /** The rule or default that asked, as decisions name it. */
  rule: string;
  tool: string;
  approvals: number;
  /** Where to make the change. */
  level: Level;
  /** For the contract level: the name of the contract. */
  contract: string | null;
  /** The change, in words and YAML. */
  change: string;
  /** Arguments that the change leaves free. */
  unbounded: string[];
  /** For a saved policy: its whole new text, ready to be saved. */
  draft: { text: string; basedOn: number } | null;
  replay: Replay;
}

/** Changes to rules whose every question people have answered with a plain yes. `saved` is today's policy. */
export async function suggestChanges(past: Past, saved: PolicyVersion[]): Promise<Suggestion[]> {
  const deadline = performance.now() + REPLAY_TIME_LIMIT_MS;
  const today = ({ run }: PastCall): RuledRun => ({ ...run, policy: saved });
  const groups = new Map<string, PastCall[]>();
  for await (const each of paced(past.calls.filter(isAnsweredCall), deadline)) {
    // Under the rule that would ask today, so that a change that has been made is not suggested again.
    const decision = ruleAgain(today(each), each);
    if (decision.outcome !== "ask" || decision.risk === "irreversible") continue;
    const isOfContract =
      /^(contract|approval_required):/.test(decision.rule) || each.call.outside?.riskSetBy === "contract";
    const key = JSON.stringify([decision.rule, each.call.tool, isOfContract && each.runName]);
    groups.set(key, [...(groups.get(key) ?? []), { ...each, decision }]);
  }

  const suggestions: Suggestion[] = [];
  for (const group of [...groups.values()].toSorted((a, b) => b.length - a.length)) {
    const [first] = group;
    if (!first || group.length < MIN_APPROVALS || suggestions.length === MAX_SUGGESTIONS) break;
    if (!group.every((each) => answerTo(each)?.decision === "approved")) continue;
    const amendment = amendmentFor(today(first), first, group);
    const current = saved.find(({ level }) => level === amendment?.level);
    const file = amendment && current && amendedFile(current, amendment);
    if (!amendment || (current && !file)) continue;
    const draft: Draft = (each) => {
      if (current && file) return withLayer(each.run, { ...current, ...file });
      return each.runName === first.runName ? withAmendedContract(each.run, amendment) : each.run;
    };
    // Another rule may hold the same calls, and then this change would spare nobody.
    if (ruleAgain(draft({ ...first, run: today(first) }), first).outcome !== "allow") continue;
    suggestions.push({
      rule: first.decision.rule,
      tool: first.call.tool,
      approvals: group.length,
      level: amendment.level,
      contract: current ? null : first.runName,
      change: instructionsFor(amendment),
      unbounded: amendment.unbounded,
      draft: current && file ? { text: file.text, basedOn: current.version } : null,
      replay: await replay(past, draft, deadline),
    });
  }
  return suggestions;
}

function isAnsweredCall({ approval }: PastCall): boolean {
  return approval?.answer !== undefined && approval.request.kind === "call" && approval.request.risk !== "irreversible";
}
