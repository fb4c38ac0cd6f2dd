import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Risk } from "@/server/contract/tools";
import type { Database } from "@/server/database/connect";
import { knownTools, serverIdOf } from "@/server/gateway/mcp/classes";
import { definitionOf } from "@/server/gateway/mcp/definitions";
import { factsOf } from "@/server/gateway/outside/http-source";
import { registeredDeclarations } from "@/server/gateway/outside/registered";
import type { DialTerms } from "@/server/run/dial";

export type Pinned = Exclude<DialTerms["contracts"], "any">[number];
export type ToolGrant = DialTerms["tools"][number];

/** A tool of the project, as it is defined today. */
export interface NameableTool {
  name: string;
  definition: string;
  risk: Risk;
  /** An MCP tool that nobody has classed, or that has changed since. */
  needsReview: boolean;
}

/** `NAME` is the newest version of a saved workflow or contract, and `NAME@3` that version. */
export async function pinContract({ prisma }: Database, projectId: string, written: string): Promise<Pinned> {
  const [, name = written, number] = /^(.+)@(\d{1,9})$/s.exec(written) ?? [];
  const query = {
    where: { projectId, name, version: number === undefined ? undefined : Number(number) },
    orderBy: { version: "desc" },
    select: { name: true, version: true, digest: true },
  } as const;
  const isWorkflow = (await prisma.workflowVersion.count({ where: { projectId, name } })) > 0;
  const found = await (isWorkflow ? prisma.workflowVersion.findFirst(query) : prisma.contractVersion.findFirst(query));
  if (found) return found;
  throw new BelayError(
    "bad_input",
    `contracts: the project has no saved contract or workflow "${oneLine(written, 100)}". Save it, or run it once, then name it.`,
  );
}

/** The registered HTTP tools, and the tools that registered MCP servers have been seen to offer. */
export async function nameableTools(database: Database, projectId: string): Promise<NameableTool[]> {
  const [declarations, known] = await Promise.all([
    registeredDeclarations(database, projectId),
    knownTools(database, projectId),
  ]);
  return declarations.flatMap((declared): NameableTool[] => {
    if (declared.kind === "http") {
      const { name, definition, risk } = factsOf(declared, "project");
      return [{ name, definition, risk, needsReview: false }];
    }
    return known
      .filter(({ serverId }) => serverId === serverIdOf(declared))
      .map(({ name, risk, review, seen }) => ({
        name,
        definition: definitionOf(declared, seen),
        risk,
        needsReview: review !== null,
      }));
  });
}

/** Ties a named tool to its definition. One that is given must be today's, or that of the grant which stands. */
export function grantTool(
  asked: Omit<ToolGrant, "definition"> & { definition?: string | undefined },
  nameable: NameableTool[],
  standing: ToolGrant[],
): ToolGrant {
  const { name, perRun, perDay } = asked;
  const kept = standing.find((grant) => grant.name === name && grant.definition === asked.definition);
  if (kept) return { ...kept, perRun, perDay };
  const refuse = (why: string): never => {
    throw new BelayError("bad_input", `tools: ${oneLine(name, 100)} ${why}`);
  };
  const tool =
    nameable.find((each) => each.name === name) ??
    refuse('is not a tool of the project. "belay tools" and "belay mcp" list them.');
  if (tool.needsReview) refuse('has not been classed as it is now. Class it with "belay mcp" first.');
  if (tool.risk === "irreversible") refuse("is irreversible, so no setting lets it run unasked.");
  if (tool.risk !== "external") refuse(`is classed ${tool.risk}, and already runs unasked. Leave it out.`);
  if ((asked.definition ?? tool.definition) !== tool.definition)
    refuse("has changed since you saw it. Look at it again.");
  return { name, definition: tool.definition, perRun, perDay };
}
