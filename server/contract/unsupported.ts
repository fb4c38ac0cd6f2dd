import { readFlag } from "./quantities";
import { isEmpty, type TreeNode } from "./yaml-tree";

interface Unsupported {
  advice: string;
  /** The one value that does work. */
  except?: string;
}

/** Fields that are refused by name, so that none is silently ignored. */
export const UNSUPPORTED: ReadonlyMap<string, Unsupported> = new Map([
  ["budget.stalled_attempts", { advice: 'Remove it, and limit "attempts".' }],
  ["budget.deleted_files", { advice: 'Remove it, and "protect" the files that must stay.' }],
  ["agent.context_tokens", { advice: "Remove it." }],
  ["agent.acp", { advice: 'Remove it, and name a "model".' }],
  ["agent.command", { advice: 'Remove it, and name a "model".' }],
  ["agent.remote", { advice: 'Remove it, and name a "model".' }],
  ["tools", { advice: "Remove it." }],
  ["policy", { advice: 'Remove it, and use "approval_required".' }],
  ["workflow", { advice: "Remove it, and run each stage's contract by itself." }],
  ["stages", { advice: "Remove it, and run each stage's contract by itself." }],
]);

/** An empty value, an empty list or `false`. */
export function asksForNothing(node: TreeNode): boolean {
  if (node.kind === "list") return node.items.length === 0;
  if (node.kind === "map") return node.entries.length === 0;
  return node.kind === "broken" || isEmpty(node) || readFlag(node.text) === false;
}
