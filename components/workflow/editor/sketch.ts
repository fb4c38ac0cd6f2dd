import { childOf, dataOf, itemsOf, type Path } from "@/server/contract/edit";
import { readYaml } from "@/server/contract/parse";
import type { TreeNode } from "@/server/contract/yaml-tree";
import { MAX_STAGES, STAGE_KINDS, type StageKind } from "@/server/workflow/definition";

/** A stage as it is written, right or wrong. */
export interface SketchedStage {
  name: string;
  /** Undefined while it has none of the keys that say. */
  kind: StageKind | undefined;
  needs: string[];
  loopsTo: string | undefined;
  node: TreeNode;
  firstLine: number;
  lastLine: number;
}

export interface Sketch {
  tree: TreeNode;
  stages: SketchedStage[];
}

/** What the editor can show of a draft that may not be a valid workflow. Undefined when it is not even YAML. */
export function sketchOf(source: string): Sketch | undefined {
  const { text, tree } = readYaml(source);
  if (!tree) return undefined;
  const written = childOf(tree, "stages");
  const lineAt = (offset: number): number => text.slice(0, offset).trimEnd().split("\n").length;
  // One more than a workflow may have is enough to show that, and keeps the layout quick.
  const entries = written?.kind === "map" ? written.entries.slice(0, MAX_STAGES + 1) : [];
  const stages = entries
    .filter(({ key }, at) => entries.findIndex((first) => first.key.text === key.text) === at)
    .map(({ key, value: node }): SketchedStage => ({
      name: key.text,
      kind: STAGE_KINDS.find((kind) => childOf(node, kind)),
      needs: itemsOf(childOf(node, "needs"))
        .map((need) => textAt(need, []).trim())
        .filter(Boolean),
      loopsTo: textAt(node, ["loop", "to"]).trim() || undefined,
      node,
      firstLine: lineAt(key.span[1]),
      lastLine: lineAt(Math.max(key.span[1], node.span[1])),
    }));
  return { tree, stages };
}

export function nodeAt(node: TreeNode | undefined, path: Path): TreeNode | undefined {
  return path.reduce(childOf, node);
}

/** Empty where there is nothing, or something other than a text. */
export function textAt(node: TreeNode | undefined, path: Path): string {
  const found = nodeAt(node, path);
  const data = found?.kind === "text" && dataOf(found);
  return typeof data === "string" ? data : "";
}

export function keysAt(node: TreeNode | undefined, path: Path): string[] {
  const found = nodeAt(node, path);
  return found?.kind === "map" ? [...new Set(found.entries.map(({ key }) => key.text))] : [];
}
