import { childOf, dataOf, itemsOf, openForEditing, setAt } from "@/server/contract/edit";
import type { TreeNode } from "@/server/contract/yaml-tree";
import type { TriedCheck } from "@/server/run/tryout";

/** The text with a tried check's failing tests listed. Undefined when there is nothing to add, or no place for it. */
export function withKnownFailures(text: string, { name, run, failingTests }: TriedCheck): string | undefined {
  const opened = failingTests.length > 0 ? openForEditing(text) : undefined;
  if (!opened?.ok || opened.shared.includes("acceptance")) return undefined;
  const items = itemsOf(childOf(opened.tree, "acceptance"));
  const index = items.findIndex(
    (item) => textOf(item, "run") === run.trim() && [name, ""].includes(textOf(item, "name")),
  );
  const listed = itemsOf(childOf(items[index], "known_failures")).map(dataOf);
  const more = failingTests.filter((test) => !listed.includes(test));
  if (index < 0 || more.length === 0) return undefined;
  return setAt(text, ["acceptance", index, "known_failures"], [...listed, ...more]);
}

function textOf(item: TreeNode, key: string): string {
  const node = childOf(item, key);
  return node?.kind === "text" ? node.text.trim() : "";
}
