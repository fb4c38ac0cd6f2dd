import { assumedArguments, faultIn } from "@/server/policy/conditions/check";
import { faultInExample } from "@/server/policy/examples";
import { type Finding, quote, type Span } from "./findings";
import { nearest } from "./nearest";
import type { Placed } from "./read-tree";
import type { Rule } from "./rules";
import { BUILT_IN_TOOLS } from "./tools";
import { normaliseRule, writtenExampleSchema, writtenRuleSchema } from "./written-rule";
import { isEmpty, type TextNode, type TreeNode } from "./yaml-tree";

const MAX_RULES = 500;
const EXAMPLES_TIME_LIMIT_MS = 3000;
const FILE_TOOL = /\*|^((read|write|edit)_file|list_directory|search_files|run_command)$/;

/** What is wrong or surprising in the rules under `field`, beyond their shape: conditions, names and examples. */
export function examineRules(
  text: string,
  placed: Placed[],
  field: string,
): { problems: Finding[]; warnings: Finding[] } {
  const problems: Finding[] = [];
  const warnings: Finding[] = [];
  const names: string[] = [];
  const deadline = performance.now() + EXAMPLES_TIME_LIMIT_MS;
  // A rule's parts are placed before the rule itself.
  let parts: Placed[] = [];
  let count = 0;
  for (const item of placed) {
    if (item.field.startsWith(`${field}.`)) parts.push(item);
    if (item.field !== field) continue;
    const { span } = item.node;
    const own = parts;
    const partsOf = (key: string): Placed[] => own.filter((part) => part.field === `${field}.${key}`);
    parts = [];
    if (++count > MAX_RULES) {
      problems.push({ span, message: `there are more than ${MAX_RULES} rules. Join some, with lists or globs.` });
      break;
    }
    problems.push(...blankParts(item.node));
    const condition = partsOf("when")[0]?.node;
    const fault = condition?.kind === "text" && conditionFinding(text, condition, `${field}.when`);
    if (fault) problems.push(fault);
    const written = writtenRuleSchema.safeParse(item.value).data;
    if (fault || !written) continue;

    const rule = normaliseRule(written);
    if (written.name && names.includes(rule.name)) {
      problems.push({ span, message: `two rules are named ${quote(rule.name)}. Give each its own "name".` });
    }
    names.push(rule.name);
    warnings.push(...surprisesIn(rule).map((message) => ({ span, message })));
    for (const { value, node } of partsOf("examples")) {
      if (performance.now() > deadline) {
        const message = `the examples take more than ${EXAMPLES_TIME_LIMIT_MS / 1000} s. Use fewer, or simpler conditions.`;
        return { problems: [...problems, { span: node.span, message }], warnings };
      }
      const message = faultInExample(rule, writtenExampleSchema.parse(value));
      if (message) problems.push({ span: node.span, message });
    }
  }
  return { problems, warnings };
}

/** Elsewhere a blank value means the default. Here it would widen the rule to every call. */
function blankParts(rule: TreeNode): Finding[] {
  return (rule.kind === "map" ? rule.entries : [])
    .filter(({ key, value }) => /^(tool|path|command|when)$/i.test(key.text) && isEmpty(value))
    .map(({ key }) => ({ span: key.span, message: `"${key.text}" has no value. Give it one, or remove the key.` }));
}

function conditionFinding(text: string, node: TextNode, field: string): Finding | undefined {
  const condition = node.text.trim();
  const fault = faultIn(condition);
  return fault && { span: placeIn(text, node.span, condition, fault.offset), message: `${field}: ${fault.message}` };
}

/** Follows the value through its source, which also has quotes, escapes and indentation. */
function placeIn(text: string, [start, end]: Span, value: string, offset: number): Span {
  let at = /["']/.test(text[start] ?? "") ? start : start - 1;
  for (const character of value.slice(0, offset + 1).replace(/\s/g, "")) {
    at = text.indexOf(character, at + 1);
    if (at === -1 || at >= end) return [start, end];
  }
  return [Math.max(at, start), end];
}

function surprisesIn({ tools, paths, commands, when, outcome }: Rule): string[] {
  const surprises: string[] = [];
  const [assumed] = when && tools.length === 0 && commands.length === 0 ? assumedArguments(when) : [];
  if (assumed && !(assumed === "path" && paths.length > 0)) {
    surprises.push(
      `this rule names no tool, so it refuses every call that has no ${quote(assumed)}. Add "tool", or start with has(args.${assumed}) &&.`,
    );
  }
  if (tools.includes("finish") && outcome === "deny" && !when) {
    surprises.push('this rule denies "finish", so no run can be verified. Add a condition, or remove it.');
  }
  if (paths.length > 0 && tools.length > 0 && !tools.some((tool) => FILE_TOOL.test(tool))) {
    surprises.push(
      '"path" is about the built-in file tools, so this rule never matches. Use when: args.path.glob("…").',
    );
  }
  if (paths.length > 0 && outcome !== "allow" && tools.includes("write_file") !== tools.includes("edit_file")) {
    surprises.push('both write_file and edit_file change files. Remove "tool" to hold every change to these paths.');
  }
  if (commands.length > 0 && tools.length > 0 && !tools.some((tool) => tool === "run_command" || tool.includes("*"))) {
    surprises.push('"command" is about run_command, so this rule never matches. Remove "tool".');
  }
  for (const tool of tools.filter((name) => !name.includes("*"))) {
    const likely = nearest(tool, BUILT_IN_TOOLS);
    if (likely && likely !== tool) surprises.push(`${quote(tool)} is no built-in tool. Did you mean "${likely}"?`);
  }
  return surprises;
}
