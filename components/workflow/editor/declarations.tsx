import type { ReactNode } from "react";
import type { Path } from "@/server/contract/edit";
import { PARAMETER_TYPES } from "@/server/contract/parameters";
import type { TreeNode } from "@/server/contract/yaml-tree";
import { Pairs } from "./fields";
import { keysAt, nodeAt, textAt } from "./sketch";
import { addKey, renameKey, setInHead } from "./stage-edits";

/** Applies an edit to the text as it stands. False when the edit was refused. */
export type Change = (edit: (text: string) => string) => boolean;

/** The typed names under `path`: a workflow's parameters, or a stage's outputs. */
export function Declarations({
  noun,
  tree,
  path,
  change,
}: {
  noun: string;
  tree: TreeNode;
  path: Path;
  change: Change;
}): ReactNode {
  const typePath = (name: string): Path =>
    nodeAt(tree, [...path, name])?.kind === "map" ? [...path, name, "type"] : [...path, name];
  return (
    <Pairs
      noun={noun}
      pairs={keysAt(tree, path).map((name) => [name, textAt(tree, typePath(name))])}
      options={PARAMETER_TYPES}
      onAdd={(name) => change((text) => addKey(text, path, name, "text"))}
      onRename={(from, to) => change((text) => renameKey(text, path, from, to))}
      onChange={(name, type) => change((text) => setInHead(text, type ? typePath(name) : [...path, name], type))}
    />
  );
}
