import { visible } from "@/server/base/visible";
import { childOf, dataOf, itemsOf, removeAt, setAt, type Data } from "@/server/contract/edit";
import { type Finding, quote, toProblems } from "@/server/contract/findings";
import { formatProblem, parseContract, readYaml } from "@/server/contract/parse";
import { fieldPath } from "@/server/contract/shapes";
import type { TreeNode } from "@/server/contract/yaml-tree";

const KEYS_UNDER: Record<string, string> = {
  "": "name objective scope constraints acceptance approval_required",
  scope: "path",
  constraints: "protect",
  approval_required: "command path once",
  acceptance: "name stage timeout run report build fails_before known_failures file json markdown scan browser metric",
  "acceptance.file": "path min_bytes",
  "acceptance.json": "path schema",
  "acceptance.markdown": "path words front_matter",
  "acceptance.markdown.words": "min max",
  "acceptance.scan": "run report level",
  "acceptance.browser": "url start ready steps expect",
  "acceptance.browser.steps": "click fill value",
  "acceptance.browser.expect": "selector text count",
  "acceptance.metric": "run min max max_increase max_decrease",
};

/**
 * All that a model may write. It has read a repository, which anyone may have written, so nothing here reaches beyond
 * the sandbox: no tool, secret, host, policy or agent, and no set-up, which has the network.
 */
export const DRAFTABLE: readonly string[] = Object.entries(KEYS_UNDER).flatMap(([parent, keys]) =>
  keys.split(" ").map((key) => fieldPath(parent, key)),
);
/** Its keys are a JSON Schema's, and not the contract's. */
const INLINE_SCHEMA = "acceptance.json.schema";
const SECTIONS = DRAFTABLE.filter((field) => !field.includes("."));
const LISTS = new Set(SECTIONS.filter((section) => section !== "name" && section !== "objective"));

export type Laid =
  | { ok: true; text: string }
  | { ok: false; problems: string[]; /** The fields that it may not set, and did. */ overreach: string[] };

/** The part of a contract that a model may see and rewrite. */
export function draftablePart(contract: string): string {
  const { tree } = readYaml(contract);
  return SECTIONS.reduce((text, section) => {
    const items = itemsOf(childOf(tree ?? undefined, section)).filter((item) => isDraftable(item, section));
    const value = valueOf(section, items);
    return value === undefined ? text : setAt(text, [section], value);
  }, "");
}

/** Puts a model's proposal in the place of the draftable part. The rest of the contract stays as it is written. */
export function layOver(contract: string, proposal: string): Laid {
  const { text, tree } = readYaml(proposal);
  const faults = tree ? faultsIn(tree, "") : [];
  if (faults.length > 0) {
    const problems = toProblems(text, faults).map((problem) => formatProblem("contract", problem));
    return { ok: false, problems, overreach: faults.flatMap(({ field }) => field ?? []) };
  }
  const parsed = parseContract(proposal);
  if (!parsed.ok) {
    return { ok: false, problems: parsed.problems.map((problem) => formatProblem("contract", problem)), overreach: [] };
  }

  const old = readYaml(contract).tree ?? undefined;
  const laid = SECTIONS.reduce((result, section) => {
    const before = itemsOf(childOf(old, section));
    // The name says whose versions these are.
    if (section === "name" && before.length > 0) return result;
    const drafted = itemsOf(childOf(tree ?? undefined, section));
    if (
      alike(
        drafted,
        before.filter((item) => isDraftable(item, section)),
      )
    )
      return result;
    const value = valueOf(section, [...drafted, ...before.filter((item) => !isDraftable(item, section))]);
    return value === undefined ? removeAt(result, [section]) : setAt(result, [section], value);
  }, contract);
  const whole = parseContract(laid);
  return whole.ok
    ? { ok: true, text: laid }
    : { ok: false, problems: whole.problems.map(({ message }) => message), overreach: [] };
}

/** Those of the sections that a draft would rewrite. */
export function draftedAmong(sections: string[]): string[] {
  return sections.filter((section) => SECTIONS.includes(section));
}

function valueOf(section: string, items: TreeNode[]): Data | undefined {
  const data = items.map(dataOf);
  return LISTS.has(section) && data.length > 0 ? data : data[0];
}

function alike(left: TreeNode[], right: TreeNode[]): boolean {
  return JSON.stringify(left.map(dataOf)) === JSON.stringify(right.map(dataOf));
}

function isDraftable(item: TreeNode, section: string): boolean {
  return !LISTS.has(section) || faultsIn(item, section).length === 0;
}

function faultsIn(node: TreeNode, field: string): (Finding & { field?: string })[] {
  if (node.kind === "list") return node.items.flatMap((item) => faultsIn(item, field));
  if (node.kind === "map") {
    return node.entries.flatMap(({ key, value }) => {
      if (field === INLINE_SCHEMA) return [key, value].flatMap((part) => faultsIn(part, field));
      const name = key.text.trim().toLowerCase();
      const path = fieldPath(field, name);
      if (DRAFTABLE.includes(path) && !name.includes(".")) return faultsIn(value, path);
      const fix = "Remove it, and say in a note what the person should add. If this is a sentence, put it in quotes.";
      return [{ span: key.span, field: path, message: `a draft may not set ${quote(path)}. ${fix}` }];
    });
  }
  if (node.kind !== "text") return [];
  if (/\$\{[{\s]*secrets\b/i.test(node.text)) {
    return [{ span: node.span, field: "a secret", message: "a draft may not use a secret. Remove it." }];
  }
  // What a person confirms must be what they see.
  return visible(node.text) === node.text
    ? []
    : [{ span: node.span, message: "this holds an invisible character. Remove it." }];
}
