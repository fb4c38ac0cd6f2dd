import { stringify } from "yaml";
import { type Finding, type Problem, toProblems } from "./findings";
import { normaliseTool } from "./normalise-tool";
import { readYaml, repeatedNames } from "./parse";
import { type Placed, readField } from "./read-tree";
import { findUnknownTools, toolNamesIn } from "./tool-names";
import type { ToolDeclaration } from "./tools";
import { writtenToolSchema } from "./written-tool";
import { isEmpty, type TreeNode } from "./yaml-tree";

export interface ParsedTool {
  declaration: ToolDeclaration;
  /** YAML that declares this tool alone. */
  text: string;
}

export type ParsedTools = { ok: true; tools: ParsedTool[] } | { ok: false; problems: Problem[] };

type Read = { text: string; problems: Finding[]; placed: Placed[]; items: Placed[] };

/** Reads one declaration or a list of them. An `undo` may name one of them, or of `registered`. */
export function parseTools(source: string, registered: ToolDeclaration[] = []): ParsedTools {
  const { text, problems, placed, items } = read(source);
  if (problems.length > 0) return { ok: false, problems: toProblems(text, problems) };
  const declared = items.map(declarationOf);
  const kept = registered.filter(({ name }) => !declared.some((each) => each.name === name));
  const unknown = findUnknownTools(placed, { named: [], declared: [...declared, ...kept] }).problems;
  if (unknown.length > 0) return { ok: false, problems: toProblems(text, unknown) };
  const tools = items.map((item) => ({
    declaration: declarationOf(item),
    text: items.length === 1 ? text : textOf(item, text),
  }));
  return { ok: true, tools };
}

function read(source: string): Read {
  const { text, tree, problems } = readYaml(source, "tools file");
  if (!tree) return { text, problems, placed: [], items: [] };
  const list = withoutToolsKey(tree);
  const nodes = (list.kind === "list" ? list.items : [list]).filter((node) => !isEmpty(node));
  if (nodes.length === 0) {
    problems.push({ span: list.span, message: 'this declares no tool. Start with "name: ", then "http" or "mcp".' });
  }
  const readings = nodes.map((node) => readField(node, writtenToolSchema, "tools"));
  const placed = readings.flatMap((reading) => reading.placed);
  return {
    text,
    problems: [
      ...problems,
      ...readings.flatMap((reading) => reading.problems),
      ...repeatedNames("tools", toolNamesIn(placed)),
    ],
    placed,
    items: placed.filter(({ field }) => field === "tools"),
  };
}

/** A list that was copied from a contract may still have its key. */
function withoutToolsKey(tree: TreeNode): TreeNode {
  const [entry, second] = tree.kind === "map" ? tree.entries : [];
  return entry?.key.text.toLowerCase() === "tools" && !second ? entry.value : tree;
}

function declarationOf({ value }: Placed): ToolDeclaration {
  return normaliseTool(writtenToolSchema.parse(value));
}

/** The item's own lines, with their comments, unless they lean on an anchor of another item. */
function textOf(item: Placed, text: string): string {
  const [start, end] = item.node.span;
  const indent = new RegExp(`^ {0,${start - text.lastIndexOf("\n", start) - 1}}`, "gm");
  const own = `${text.slice(start, end).replace(indent, "").trimEnd()}\n`;
  const { problems, items } = read(own);
  const isSame =
    problems.length === 0 && JSON.stringify(items.map(declarationOf)) === JSON.stringify([declarationOf(item)]);
  return isSame ? own : stringify(item.value);
}
