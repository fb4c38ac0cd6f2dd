import { ownTimezone } from "@/server/base/own-timezone";
import { childOf, dataOf, type Data, type Path } from "@/server/contract/edit";
import type { TreeNode } from "@/server/contract/yaml-tree";

// The form has no state but the text, so comments and keys that it does not show stay as they are.

export interface Editing {
  tree: TreeNode;
  /** An empty value takes the key out, unless it is to stay. */
  set(path: Path, value: Data, staysEmpty?: boolean): void;
}

export type Way = "cron" | "webhook" | "labelled" | "comment" | "build_failed";

export const WAYS: Record<Way, { label: string; start(): Data }> = {
  cron: { label: "A schedule", start: () => ({ cron: "0 6 * * mon", timezone: ownTimezone() }) },
  webhook: { label: "A signed webhook", start: () => "webhook" },
  labelled: { label: "A labelled issue", start: () => ({ labelled: "belay" }) },
  comment: { label: "A comment", start: () => ({ comment: "/belay" }) },
  build_failed: { label: "A failed build", start: () => ({ build_failed: "main" }) },
};

export function starterTrigger(): string {
  return `name: weekly\ncontract:\non:\n  cron: 0 6 * * mon\n  timezone: ${ownTimezone()}\n`;
}

export function nodeAt(tree: TreeNode, path: Path): TreeNode | undefined {
  return path.reduce<TreeNode | undefined>(childOf, tree);
}

/** A list's items are joined with `between`. */
export function textAt(tree: TreeNode, path: Path, between: string = ","): string {
  const node = nodeAt(tree, path);
  const items = node ? [dataOf(node)].flat() : [];
  return items.filter((item) => typeof item === "string").join(between);
}

export function wayOf(tree: TreeNode): Way {
  return (Object.keys(WAYS) as Way[]).find((way) => nodeAt(tree, ["on", way])) ?? "webhook";
}
