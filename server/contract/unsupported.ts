import { readFlag } from "./quantities";
import { isEmpty, type TreeNode } from "./yaml-tree";

/** Fields that are refused by name, so that none is silently ignored, each with what to do instead. */
export const UNSUPPORTED: ReadonlyMap<string, string> = new Map([
  ["workflow", "Remove it, and run each stage's contract by itself."],
  ["stages", "Remove it, and run each stage's contract by itself."],
]);

/** An empty value, an empty list or `false`. */
export function asksForNothing(node: TreeNode): boolean {
  if (node.kind === "list") return node.items.length === 0;
  if (node.kind === "map") return node.entries.length === 0;
  return node.kind === "broken" || isEmpty(node) || readFlag(node.text) === false;
}
