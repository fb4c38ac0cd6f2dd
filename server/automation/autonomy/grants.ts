import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { formatProblem } from "@/server/contract/parse";
import type { Risk } from "@/server/contract/tools";
import type { Database } from "@/server/database/connect";
import type { WorkflowVersion } from "@/server/database/generated/client";
import { readWorkflow } from "@/server/engine/workflow/read";
import { shelvesOf } from "@/server/engine/workflow/shelves";
import { knownTools, serverIdOf } from "@/server/gateway/mcp/classes";
import { definitionOf } from "@/server/gateway/mcp/definitions";
import { factsOf } from "@/server/gateway/outside/http-source";
import { registeredDeclarations } from "@/server/gateway/outside/registered";
import type { Journal } from "@/server/journal/journal";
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

/** Where a lead's names are looked up. */
export interface Shelf {
  journal: Journal;
  projectId: string;
}

/** `NAME` is the newest version of a saved workflow or contract, and `NAME@3` that version, or its pin if one stands. */
export async function pinContract(shelf: Shelf, written: string, standing: Pinned[]): Promise<Pinned> {
  const kept = standing.find(({ name, version }) => `${name}@${version}` === written);
  if (kept) return kept;
  const { journal, projectId } = shelf;
  const { prisma } = journal.database;
  const [, name = written, number] = /^(.+)@(\d{1,9})$/s.exec(written) ?? [];
  const where = { projectId, name, version: number === undefined ? undefined : Number(number) };
  const query = { where, orderBy: { version: "desc" } } as const;
  const workflow = await prisma.workflowVersion.findFirst(query);
  const found = workflow ?? (await prisma.contractVersion.findFirst(query));
  if (found) {
    const { version, digest } = found;
    return { name, version, digest, ...(workflow && { stages: await stageDigests(shelf, workflow) }) };
  }
  throw new BelayError(
    "bad_input",
    `contracts: the project has no saved contract or workflow "${oneLine(written, 100)}". Save it, then name it.`,
  );
}

async function stageDigests({ journal, projectId }: Shelf, saved: WorkflowVersion): Promise<string[]> {
  const stageFiles = JSON.parse(saved.stageFiles) as Record<string, string>;
  const place = { projectId, directory: saved.directory ?? undefined, stageFiles };
  const read = await readWorkflow(saved.text, shelvesOf(journal, place, undefined));
  if (read.ok) return read.stages.map(({ text }) => sha256(text));
  throw new BelayError("bad_input", read.problems.map((problem) => formatProblem(saved.name, problem)).join("\n"));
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
