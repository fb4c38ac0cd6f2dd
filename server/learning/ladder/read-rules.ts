import { isDeepStrictEqual } from "node:util";
import { BelayError } from "@/server/base/errors";
import { applyEdits, childOf, dataOf, itemsOf } from "@/server/contract/edit";
import { formatProblem, readYaml } from "@/server/contract/parse";
import type { PolicyVersion } from "@/server/journal/policies";
import { parsePolicy, type Policy } from "@/server/policy/parse-policy";

export interface Tightened {
  text: string;
  policy: Policy;
  /** The names of the rules that were added. */
  rules: string[];
}

/** The saved policy with the rules of `source` after its own, and its comments kept. */
export function withRules(saved: PolicyVersion, source: string): Tightened {
  const { rules, risks } = validPolicy(source, "rule");
  const taken = rules.find(({ name }) => saved.rules.some((rule) => rule.name === name));
  const fault = [
    (rules.length === 0 || Object.keys(risks).length > 0) && 'Give one or more rules under "rules", and nothing else.',
    rules.some(({ outcome }) => outcome === "allow") && 'A lesson only tightens policy. Write "ask" or "deny".',
    rules.some(({ tools, paths, commands, when }) => tools.length + paths.length + commands.length === 0 && !when) &&
      'A rule with no "tool", "path", "command" or "when" would hold every call. Say what it is about.',
    taken && `The policy has a rule named "${taken.name}" already. Give this one another "name".`,
  ].find(Boolean);
  if (fault) throw new BelayError("bad_input", fault);

  const items = itemsOf(childOf(readYaml(source).tree ?? undefined, "rules"));
  const edits = items.map((item, at) => ({ path: ["rules", saved.rules.length + at], set: dataOf(item) }));
  const text = applyEdits(saved.text, edits, "policy");
  const policy = validPolicy(text, "policy");
  if (!isDeepStrictEqual(policy.rules, [...validPolicy(saved.text, "policy").rules, ...rules])) {
    throw new BelayError("bad_input", "These rules would read otherwise in the policy's file. Write them plainly.");
  }
  return { text, policy, rules: rules.map(({ name }) => name) };
}

function validPolicy(text: string, file: string): Policy {
  const parsed = parsePolicy(text);
  if (parsed.ok) return parsed.policy;
  throw new BelayError("bad_input", parsed.problems.map((problem) => formatProblem(file, problem)).join("\n"));
}
