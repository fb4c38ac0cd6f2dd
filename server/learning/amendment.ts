import { isMap, isSeq, parseDocument, stringify, type YAMLSeq } from "yaml";
import type { Rule } from "@/server/contract/rules";
import type { RuledRun } from "@/server/policy/call";
import { classOf } from "@/server/policy/defaults";
import { envelopeOf } from "@/server/policy/envelope";
import { labelOf, rulesOf } from "@/server/policy/match";
import { parsePolicy, type Policy } from "@/server/policy/parse-policy";
import type { Level } from "@/server/run/rights";
import type { PastCall } from "./past-calls";

/** A narrow change to one level's rules, after which the approved calls would not ask. */
export interface Amendment {
  level: Level;
  /** The rule that asked, and the keys to set on it. */
  edit?: { name: string; set: { when: string } | { once: true } } | undefined;
  add?: Rule | undefined;
  /** For a clause of `approval_required`: the list that it leaves. `add` then takes its place. */
  clause?: { list: "tools" | "commands" | "paths"; item: string };
  unbounded: string[];
}

const BLANK = { tools: [], paths: [], commands: [], once: false };

/** `approved` are calls of one tool that one rule held, and `run` has the rules as they are now. */
export function amendmentFor(run: RuledRun, first: PastCall, approved: PastCall[]): Amendment | undefined {
  const { call, decision } = first;
  const asker = rulesOf(run).find((each) => labelOf(each) === decision.rule);
  const [, kind, item = ""] = /^approval_required: (tool|command|path) (.+)$/s.exec(decision.rule) ?? [];
  const clause = kind ? ({ list: `${kind as "tool" | "command" | "path"}s`, item } as const) : undefined;
  if (clause?.list === "paths") {
    const add: Rule = { ...BLANK, name: `ask once about ${item}`, paths: [item], outcome: "ask", once: true };
    return { level: "contract", clause, add, unbounded: [] };
  }
  if (asker && asker.rule.paths.length > 0 && asker.rule.tools.length === 0) {
    return { level: asker.level, edit: { name: asker.rule.name, set: { once: true } }, unbounded: [] };
  }

  const envelope = envelopeOf(approved.map((each) => each.call.args));
  if (!envelope) return undefined;
  const { unbounded } = envelope;
  // What people approved in runs with no untrusted content says nothing about runs with some.
  const within = approved.some((each) => each.run.untrustedTools.length > 0)
    ? envelope.when
    : `!run.untrusted && ${envelope.when}`;
  const name = `${call.tool} as approved up to ${first.at.slice(0, 19)}Z`;
  const allow: Rule = { ...BLANK, name, tools: [call.tool], when: within, outcome: "allow" };
  if (decision.rule === "default for external")
    return { level: classOf(run.policy, call).setBy, add: allow, unbounded };

  const except = `!(tool == ${JSON.stringify(call.tool)} && ${within})`;
  if (clause && decision.risk !== "external") {
    const add: Rule = { ...BLANK, name: `ask about ${item}`, [clause.list]: [item], when: except, outcome: "ask" };
    return { level: "contract", clause, add, unbounded };
  }
  if (!asker) return undefined;
  const when = asker.rule.when ? `${except} && (${asker.rule.when})` : except;
  const add = decision.risk === "external" ? allow : undefined;
  return { level: asker.level, edit: { name: asker.rule.name, set: { when } }, add, unbounded };
}

export function withAmendedContract(run: RuledRun, { edit, add, clause }: Amendment): RuledRun {
  const { policy, approvalRequired } = run.contract;
  const edited = policy.map((rule) => (rule.name === edit?.name ? { ...rule, ...edit.set } : rule));
  const rest = clause && { [clause.list]: approvalRequired[clause.list].filter((item) => item !== clause.item) };
  const changes = { policy: add ? [...edited, add] : edited, approvalRequired: { ...approvalRequired, ...rest } };
  return { ...run, contract: { ...run.contract, ...changes } };
}

/** The saved file with the change made, and its comments kept. Undefined if the result would be refused. */
export function amendedFile(
  saved: Policy & { text: string },
  { edit, add }: Amendment,
): (Policy & { text: string }) | undefined {
  const document = parseDocument(saved.text);
  const written = document.get("rules");
  const rules = (isSeq(written) ? written : document.createNode(written ? [written] : [])) as YAMLSeq;
  rules.flow = false;
  document.set("rules", rules);
  if (add) rules.add(document.createNode(asWritten(add)));
  const target = edit && rules.get(saved.rules.findIndex(({ name }) => name === edit.name));
  if (edit && !isMap(target)) return undefined;
  if (edit && isMap(target)) for (const [key, value] of Object.entries(edit.set)) target.set(key, value);
  const read = (): (Policy & { text: string }) | undefined => {
    const text = document.toString({ lineWidth: 110 });
    const parsed = parsePolicy(text);
    return parsed.ok ? { ...parsed.policy, text } : undefined;
  };
  // The rule's examples may expect it to ask about the very calls that it now leaves alone.
  return read() ?? (isMap(target) && target.delete("examples") ? read() : undefined);
}

/** What a person would do by hand. */
export function instructionsFor({ edit, add, clause }: Amendment): string {
  const yaml = (value: unknown): string => stringify(value, { lineWidth: 110 }).trimEnd();
  return [
    clause && `Remove ${clause.item} from approval_required.`,
    edit && `On the rule "${edit.name}", set:\n${yaml(edit.set)}`,
    add && `Add this rule:\n${yaml([asWritten(add)])}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function asWritten({ name, tools, paths, commands, when, outcome, once }: Rule): object {
  const parts = { name, tool: tools[0], path: paths[0], command: commands[0], when, once: once || undefined };
  return { ...parts, then: outcome };
}
