import { itemsOf, type Edit, type Path } from "@/server/contract/edit";
import type { TreeNode } from "@/server/contract/yaml-tree";
import { ACTION_KINDS } from "@/server/workflow/definition";
import { referencesIn, type Reference } from "@/server/workflow/expressions";
import { keysAt, nodeAt, textAt, type SketchedStage } from "./sketch";

/** The keys of a stage, beside `needs`, whose value is the name of another. */
export const NAMING_PATHS: Path[] = [["loop", "to"], ["from"], ...ACTION_KINDS.map((kind) => [kind, "stage"])];
const EXPRESSION_PATHS: Path[] = [["when"], ["for_each"], ["loop", "when"], ["loop", "reason"]];
const HEAD_OF_REFERENCE = /^stages\s*(?:\.(\??)\s*\w+|\[(\??)\s*(["']).*?\3\s*\])/;
const ARTIFACTS_OF_STAGE = /((?:\/belay|\$BELAY_FILES|\$\{BELAY_FILES\})\/stages\/)([\w-]+)/g;

/** The edits that make one stage say `to` wherever it speaks of the stage `from`. */
export function mentionsRenamed({ name, node }: SketchedStage, from: string, to: string): Edit[] {
  const rewritten = (paths: Path[], rewrite: (text: string) => string): Edit[] =>
    paths.flatMap((path) => {
      const text = textAt(node, path);
      const set = rewrite(text);
      return set === text ? [] : [{ path: ["stages", name, ...path], set }];
    });
  const needs = itemsOf(nodeAt(node, ["needs"])).map((_need, at) => ["needs", at]);
  const values = keysAt(node, ["with"]).map((key) => ["with", key]);
  return [
    ...rewritten([...needs, ...NAMING_PATHS], (text) => (text.trim() === from ? to : text)),
    ...rewritten([...EXPRESSION_PATHS, ...values], (text) => renamedInExpression(text, from, to)),
    ...rewritten(textPaths(nodeAt(node, ["contract"]), ["contract"]), (text) =>
      text.replace(ARTIFACTS_OF_STAGE, (whole, folder: string, stage: string) =>
        stage === from ? folder + to : whole,
      ),
    ),
  ];
}

function renamedInExpression(expression: string, from: string, to: string): string {
  const isIdentifier = referencesOf(`stages.${to}`).some(({ path, isWhole }) => isWhole && path[1] === to);
  const head = (_whole: string, afterDot?: string, inBrackets?: string): string => {
    const optional = afterDot ?? inBrackets ?? "";
    return isIdentifier ? `stages.${optional}${to}` : `stages[${optional}'${to}']`;
  };
  return referencesOf(expression)
    .filter(({ path }) => path[0] === "stages" && path[1] === from)
    .toSorted((one, other) => other.offset - one.offset)
    .reduce(
      (text, { offset }) => text.slice(0, offset) + text.slice(offset).replace(HEAD_OF_REFERENCE, head),
      expression,
    );
}

/** One that does not parse has none. It shows as a problem already. */
function referencesOf(expression: string): Reference[] {
  try {
    return referencesIn(expression);
  } catch {
    return [];
  }
}

function textPaths(node: TreeNode | undefined, path: Path): Path[] {
  if (node?.kind === "map") return keysAt(node, []).flatMap((key) => textPaths(nodeAt(node, [key]), [...path, key]));
  if (node?.kind === "list") return node.items.flatMap((item, at) => textPaths(item, [...path, at]));
  return node ? [path] : [];
}
