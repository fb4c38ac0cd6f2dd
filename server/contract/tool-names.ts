import type { Contract } from "./contract";
import { type Finding, quote, type Span } from "./findings";
import { readToolMention } from "./names";
import { nearest, suggest } from "./nearest";
import type { Placed } from "./read-tree";
import { AGENT_TOOL, type Behaviour, BUILT_IN_TOOLS, REMOTE_DOOR_TOOLS, type ToolDeclaration } from "./tools";

const UNDO_FIELDS = ["tools.undo.tool", "tools.each.undo.tool"];
const RULE_FIELDS = ["approval_required.tool", "policy.tool"];

export function toolNamesIn(placed: Placed[]): { name: string; span: Span }[] {
  return placed
    .filter(({ field, node }) => field === "tools.name" || (field === "tools" && node.kind === "text"))
    .map(({ value, node }) => ({ name: String(value).trim(), span: node.span }));
}

/** Tools that a remote agent could not call, because its endpoint answers those names itself. */
export function findTakenNames(placed: Placed[], { agent }: Contract): Finding[] {
  return toolNamesIn(agent.remote ? placed : [])
    .filter(({ name }) => REMOTE_DOOR_TOOLS.some((taken) => taken === name))
    .map(({ name, span }) => ({
      span,
      message: `tools: a remote agent has its own ${quote(name)}. Rename this tool.`,
    }));
}

export function behavioursOf(declaration: ToolDeclaration): Behaviour[] {
  return [declaration.behaviour, ...(declaration.kind === "mcp" ? Object.values(declaration.each) : [])];
}

/** The tools that undo its calls. */
export function undosOf(declaration: ToolDeclaration): string[] {
  return behavioursOf(declaration).flatMap(({ undo }) => undo?.tool ?? []);
}

/** An MCP server's tools are known only once it runs, so any name under its own counts. */
export function isOfferedBy(declarations: ToolDeclaration[], tool: string): boolean {
  return declarations.some(({ kind, name }) => (kind === "http" ? tool === name : tool.startsWith(`${name}__`)));
}

export function explainUnknownUndo(tool: string, declarations: ToolDeclaration[]): string {
  const likely = nearest(
    tool,
    declarations.flatMap(({ kind, name }) => (kind === "http" ? [name] : [])),
  );
  const fix = likely ? `Did you mean "${likely}"?` : "Add it to the list. A tool of an MCP server is SERVER__TOOL.";
  return `${quote(tool)} is not among these HTTP and MCP tools, so it can undo nothing. ${fix}`;
}

/** Mentions of tools that the contract does not have. What its project's tools offer is known only when a run starts. */
export function findUnknownTools(
  placed: Placed[],
  { named, declared }: Contract["tools"],
): { problems: Finding[]; warnings: Finding[] } {
  const problems: Finding[] = [];
  const warnings: Finding[] = [];
  const names = [...BUILT_IN_TOOLS, AGENT_TOOL, ...named, ...declared.map(({ name }) => name)];
  const isOpen = named.length > 0 || declared.some(({ kind }) => kind === "mcp");
  for (const { field, value, node } of placed) {
    if (!UNDO_FIELDS.includes(field) && !RULE_FIELDS.includes(field)) continue;
    const { span } = node;
    const tool = readToolMention(String(value).trim());
    if (isOfferedBy(declared, tool) || named.includes(tool.split("__")[0] ?? "")) continue;
    if (UNDO_FIELDS.includes(field)) {
      problems.push({ span, message: `${field}: ${explainUnknownUndo(tool, declared)}` });
    } else if (!names.includes(tool) && !tool.includes("*")) {
      const message = `${field}: ${quote(tool)} is no tool of this contract, so it matches no call. ${suggest(tool, names)}`;
      (isOpen ? warnings : problems).push({ span, message });
    }
  }
  return { problems, warnings };
}
