import { type Finding, quote } from "./findings";
import { suggest } from "./nearest";
import { MAX_PARAMETERS } from "./parameters";
import { EXTENSION_KEY } from "./written";
import type { Entry, TextNode, TreeNode } from "./yaml-tree";

/** `${params.x}`, `${{ inputs.x }}`, `{{ parameters.x }}` and the like. */
const MENTION = /(?:\$\{\{?|\{\{)\s*(?:params?|parameters?|inputs?)\s*(?:\.\s*|\[\s*["']?)([\w-]*)[^{}\n]{0,80}\}*/gi;

/** Keys whose plain items are sentences for the agent or a judge, who are both shown the values as data. */
const PROSE = ["objective", "constraints", "acceptance", "approval_required"];

/**
 * Faults in how a contract uses its parameters. One that declares none is left alone, since `${params.x}` may then be
 * a script's own text.
 */
export function findParameterProblems(root: TreeNode): Finding[] {
  const entries = root.kind === "map" ? root.entries : [];
  const declaration = entries.find((entry) => keyOf(entry) === "parameters");
  if (declaration?.value.kind !== "map") return [];
  const names = declaration.value.entries.map(({ key }) => key.text.trim());
  if (names.length > MAX_PARAMETERS) {
    return [{ span: declaration.key.span, message: `there are more than ${MAX_PARAMETERS} parameters. Use fewer.` }];
  }
  const untyped = declaration.value.entries
    .filter(({ value }) => value.kind === "text" && value.plain && value.text === "")
    .map(({ key }) => ({ span: key.span, message: `${quote(key.text)} has no type. Write "${key.text}: text".` }));
  const mentions = entries
    .filter((entry) => entry !== declaration && !EXTENSION_KEY.test(keyOf(entry)))
    .flatMap((entry) =>
      (entry.value.kind === "list" ? entry.value.items : [entry.value]).flatMap((item) =>
        item.kind === "text" && PROSE.includes(keyOf(entry))
          ? unknownNames(item, names)
          : findSubstitutions(item, keyOf(entry)),
      ),
    );
  return [...untyped, ...mentions];
}

/** Each text under the node that expects a parameter to be written into it. */
function findSubstitutions(node: TreeNode, field: string): Finding[] {
  return textsUnder(node).flatMap(({ text, span }) => {
    const mention = text.match(MENTION)?.[0];
    if (mention === undefined) return [];
    const message = `${field}: ${quote(mention)} is never filled in. A parameter may be a stranger's text, so it cannot change what is run or enforced. The agent gets the values as data, and a check can read them from "$BELAY_FILES/parameters.json".`;
    return [{ span, message }];
  });
}

function unknownNames({ text, span }: TextNode, names: string[]): Finding[] {
  return [...text.matchAll(MENTION)]
    .map(([, name = ""]) => name)
    .filter((name) => !names.includes(name))
    .map((name) => ({ span, message: `there is no parameter ${quote(name)}. ${suggest(name, names)}` }));
}

function textsUnder(node: TreeNode): TextNode[] {
  if (node.kind === "map") return node.entries.flatMap(({ key, value }) => [key, ...textsUnder(value)]);
  if (node.kind === "list") return node.items.flatMap(textsUnder);
  return node.kind === "text" ? [node] : [];
}

function keyOf({ key }: Entry): string {
  return key.text.trim().toLowerCase();
}
