import { BelayError } from "@/server/base/errors";
import { quote } from "@/server/contract/findings";
import { nearest } from "@/server/contract/nearest";
import { formatProblem } from "@/server/contract/parse";
import { type ParsedTool, type ParsedTools, parseTools } from "@/server/contract/parse-tools";
import { isOfferedBy, undosOf } from "@/server/contract/tool-names";
import { type ToolDeclaration, toolDeclarationSchema } from "@/server/contract/tools";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Actor } from "@/server/run/records";

const MAX_REGISTERED = 500;

/** An HTTP tool or an MCP server that a project's contracts may name. */
export interface Registered extends ParsedTool {
  savedBy: string;
  savedAt: string;
}

export async function registeredTools({ prisma }: Database, projectId: string): Promise<Registered[]> {
  const rows = await prisma.registeredTool.findMany({ where: { projectId }, orderBy: { name: "asc" } });
  return rows.map(({ declaration, text, savedBy, savedAt }) => ({
    declaration: toolDeclarationSchema.parse(JSON.parse(declaration)),
    text,
    savedBy,
    savedAt: savedAt.toISOString(),
  }));
}

export async function registeredDeclarations(database: Database, projectId: string): Promise<ToolDeclaration[]> {
  return (await registeredTools(database, projectId)).map(({ declaration }) => declaration);
}

export async function checkTools(database: Database, projectId: string, text: string): Promise<ParsedTools> {
  return parseTools(text, await registeredDeclarations(database, projectId));
}

/** Saves all of the text's declarations or none. One with a registered name replaces that tool, for later runs. */
export async function saveTools(
  database: Database,
  projectId: string,
  { text, by }: { text: string; by: Actor },
): Promise<{ name: string; replaced: boolean }[]> {
  const registered = await registeredDeclarations(database, projectId);
  const parsed = parseTools(text, registered);
  if (!parsed.ok) {
    throw new BelayError("bad_input", parsed.problems.map((problem) => formatProblem("tools", problem)).join("\n"));
  }
  const known = new Set(registered.map(({ name }) => name));
  const saved = parsed.tools.map(({ declaration: { name } }) => ({ name, replaced: known.has(name) }));
  if (known.size + saved.filter(({ replaced }) => !replaced).length > MAX_REGISTERED) {
    throw new BelayError("bad_input", `A project holds at most ${MAX_REGISTERED} tools. Remove some first.`);
  }
  await audited(
    database,
    {
      target: saved
        .map(({ name }) => name)
        .join(" ")
        .slice(0, 500),
    },
    async (tx) => {
      for (const { declaration, text: own } of parsed.tools) {
        const key = { projectId, name: declaration.name };
        const row = { text: own, declaration: JSON.stringify(declaration), savedBy: by.name, savedAt: new Date() };
        await tx.registeredTool.upsert({ where: { projectId_name: key }, create: { ...key, ...row }, update: row });
      }
    },
  );
  return saved;
}

export async function removeTool(database: Database, projectId: string, name: string): Promise<void> {
  const registered = await registeredDeclarations(database, projectId);
  const tool = registered.find((each) => each.name === name);
  if (!tool) throw new BelayError("not_found", explainUnregistered(name, registered));
  const undone = registered.find((each) => each !== tool && undosOf(each).some((undo) => isOfferedBy([tool], undo)));
  if (undone) {
    throw new BelayError("conflict", `${name} undoes ${undone.name}. Remove that tool, or its "undo", first.`);
  }
  await audited(database, { target: name }, (tx) => tx.registeredTool.deleteMany({ where: { projectId, name } }));
}

export function explainUnregistered(name: string, registered: ToolDeclaration[]): string {
  const unknown = `No tool ${quote(name)} is registered on the project.`;
  const server = registered.find((each) => isOfferedBy([each], name));
  if (server) return `${unknown} Name its server, "${server.name}".`;
  const byLowerCase = new Map(registered.map((each) => [each.name.toLowerCase(), each.name]));
  const likely = byLowerCase.get(nearest(name, [...byLowerCase.keys()]) ?? "");
  return `${unknown} ${likely ? `Did you mean "${likely}"?` : '"belay tools" lists them, and "belay tools add FILE" registers one.'}`;
}
