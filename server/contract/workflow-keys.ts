import { readFlag } from "./quantities";
import { isEmpty, type TreeNode } from "./yaml-tree";

/** Either makes a file a workflow. */
export const WORKFLOW_KEYS: readonly string[] = ["workflow", "stages"];

/** An empty value, an empty list or `false`. */
export function asksForNothing(node: TreeNode): boolean {
  if (node.kind === "list") return node.items.length === 0;
  if (node.kind === "map") return node.entries.length === 0;
  return node.kind === "broken" || isEmpty(node) || readFlag(node.text) === false;
}
