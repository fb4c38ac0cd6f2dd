import { z } from "zod";
import { choice, list, optional } from "@/server/contract/fields";
import { toProblems, type Finding, type Problem } from "@/server/contract/findings";
import { readYaml } from "@/server/contract/parse";
import { readField } from "@/server/contract/read-tree";
import { examineRules } from "@/server/contract/rule-findings";
import { RISKS } from "@/server/contract/risks";
import { EXTENSION_KEY } from "@/server/contract/written";
import { normaliseRule, toolPattern, writtenRuleSchema, type WrittenExample } from "@/server/contract/written-rule";
import type { PolicyLayer } from "@/server/run/rights";

const writtenPolicySchema = z.strictObject({
  rules: optional(list(writtenRuleSchema), "Rules that allow, hold or refuse tool calls."),
  risks: optional(z.record(toolPattern, choice(RISKS)), "The mildest class that a tool may have, by name or glob."),
});

export type Policy = Pick<PolicyLayer, "rules" | "risks">;
export type ParsedPolicy =
  /** `examples` has a list for each rule. All of them hold. */
  { ok: true; policy: Policy; warnings: Problem[]; examples: WrittenExample[][] } | { ok: false; problems: Problem[] };

/** Reads the policy file of an organisation or a project, and runs its examples. Bad input never throws. */
export function parsePolicy(source: string): ParsedPolicy {
  const { text, tree, problems: syntaxProblems } = readYaml(source, "policy");
  const refused = (findings: Finding[]): ParsedPolicy => ({ ok: false, problems: toProblems(text, findings) });
  if (!tree) return refused(syntaxProblems);
  if (tree.kind !== "map") {
    const message = 'a policy starts with "rules:" or "risks:". To have no rules, write "rules: []".';
    return refused(syntaxProblems.length > 0 ? syntaxProblems : [{ span: tree.span, message }]);
  }
  const entries = tree.entries.filter(({ key }) => !EXTENSION_KEY.test(key.text));
  const reading = readField({ ...tree, entries }, writtenPolicySchema, "policy");
  const examined = examineRules(text, reading.placed, "policy.rules");
  const problems = [...reading.problems, ...examined.problems].map(({ span, message }) => ({
    span,
    message: message.replace(/(^|item of )policy\./, "$1"),
  }));
  if (problems.length + syntaxProblems.length > 0) return refused([...syntaxProblems, ...problems]);
  const { rules = [], risks = {} } = writtenPolicySchema.parse(reading.value);
  const policy = { rules: rules.map(normaliseRule), risks };
  const examples = rules.map((rule) => rule.examples ?? []);
  return { ok: true, policy, warnings: toProblems(text, examined.warnings), examples };
}
