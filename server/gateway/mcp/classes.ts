import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { gravest, riskSchema, type Args, type McpServer, type Risk } from "@/server/contract/tools";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Actor } from "@/server/run/records";
import type { ToolFacts } from "@/server/run/rights";
import { digestOf, textOf, type Definition } from "./definitions";
import { offeredName } from "./names";

type Row = Awaited<ReturnType<Database["prisma"]["mcpTool"]["findFirstOrThrow"]>>;

/** One tool of one declared server, as the project knows it. */
export interface KnownTool {
  id: string;
  serverId: string;
  server: string;
  /** The server's URL without its query, or its command. */
  address: string;
  /** What the agent calls. */
  name: string;
  /** The class that holds now. */
  risk: Risk;
  /** Whether `risk` rests on a person's word. */
  isBinding: boolean;
  review: NonNullable<ToolFacts["review"]> | null;
  classed: { risk: Risk; by: Actor; at: string } | null;
  /** The server's annotations. They decide nothing. */
  hints: Args;
  seen: Definition;
  accepted: Definition;
  /** Stands for `seen`. Classing takes it. */
  digest: string;
}

/** Stores what a server offers just now, and says how each tool stands. With nothing new, it is one query. */
export async function noteSeen(
  { prisma }: Database,
  projectId: string,
  declared: McpServer,
  definitions: Definition[],
): Promise<KnownTool[]> {
  const [serverId, server, address] = [serverIdOf(declared), declared.name, addressOf(declared.transport)];
  const seenById = new Map(definitions.map((each) => [digestOf(projectId, serverId, each.name), textOf(each)]));
  const read = (): Promise<Row[]> => prisma.mcpTool.findMany({ where: { projectId, address } });
  let rows = await read();

  const stored = new Map(rows.map(({ id, seen }) => [id, seen]));
  const news = [...seenById].filter(([id, seen]) => stored.get(id) !== seen);
  if (news.length > 0) {
    const data = news.map(([id, seen]) => ({ id, projectId, serverId, server, address, seen, accepted: seen }));
    await prisma.mcpTool.createMany({ data, skipDuplicates: true });
    for (const [id, seen] of news) await prisma.mcpTool.updateMany({ where: { id, NOT: { seen } }, data: { seen } });
    rows = await read();
  }
  // What this connection was told counts, even if another run has just been told otherwise.
  const floors = floorsIn(rows);
  return [...seenById].flatMap(([id, seen]) =>
    rows.filter((row) => row.id === id).map((row) => knownOf({ ...row, seen }, floors)),
  );
}

export async function knownTools({ prisma }: Database, projectId: string): Promise<KnownTool[]> {
  const rows = await prisma.mcpTool.findMany({ where: { projectId }, orderBy: { id: "asc" } });
  const floors = floorsIn(rows);
  return rows.map((row) => knownOf(row, floors)).toSorted((a, b) => a.name.localeCompare(b.name, "en"));
}

/** Gives a tool its class and accepts its definition, unless that is no longer the one with `digest`. */
export async function classTool(
  database: Database,
  projectId: string,
  { id, digest, risk, by }: { id: string; digest: string; risk: Risk; by: Actor },
): Promise<KnownTool> {
  const row = await database.prisma.mcpTool.findFirst({ where: { id, projectId } });
  if (!row) throw new BelayError("not_found", `There is no MCP tool "${oneLine(id)}". "belay mcp" lists them.`);
  const data = { risk, accepted: row.seen, classedBy: JSON.stringify(by), classedAt: new Date() };
  const isCurrent = digest === digestOf(row.id, row.seen);
  const classed = knownOf({ ...row, ...data }, new Map());
  return audited(database, { target: classed.name, risk }, async (tx) => {
    if (isCurrent && (await tx.mcpTool.updateMany({ where: { id, seen: row.seen }, data })).count === 1) return classed;
    throw new BelayError(
      "conflict",
      "The tool's definition is not the one that you saw. Look at it again, then class it.",
    );
  });
}

/** A class holds for one name and one `mcp` block: another header or query can give a tool other powers. */
export function serverIdOf({ name, transport }: McpServer): string {
  return digestOf(name, transport);
}

export function addressOf(transport: McpServer["transport"]): string {
  if (transport.kind === "stdio") return oneLine(transport.command, 300);
  const { origin, pathname } = new URL(transport.url);
  return origin + pathname;
}

/** Declaring a server again, with another name, header or query, must not be a way around a class that holds calls back. */
function floorsIn(rows: Row[]): Map<string, Risk> {
  const placeOf = ({ address, seen }: Row): string => textOf([address, (JSON.parse(seen) as Definition).name]);
  return new Map(
    (["external", "irreversible"] as const).flatMap((risk) =>
      rows.filter((row) => row.risk === risk).map((row) => [placeOf(row), risk] as const),
    ),
  );
}

function knownOf(row: Row, floors: Map<string, Risk>): KnownTool {
  const { id, serverId, server, address, classedBy, classedAt } = row;
  const [seen, accepted] = [JSON.parse(row.seen) as Definition, JSON.parse(row.accepted) as Definition];
  const given = riskSchema.safeParse(row.risk).data;
  const classed =
    given && classedBy && classedAt
      ? { risk: given, by: JSON.parse(classedBy) as Actor, at: classedAt.toISOString() }
      : null;
  const review = row.seen !== row.accepted ? "changed" : classed ? null : "new";
  const binding = classed?.risk ?? floors.get(textOf([address, seen.name]));
  return {
    id,
    serverId,
    server,
    address,
    name: offeredName(server, seen.name),
    risk: binding && !review ? binding : gravest("external", binding ?? "external"),
    isBinding: binding !== undefined,
    review,
    classed,
    hints: seen.annotations ?? {},
    seen,
    accepted,
    digest: digestOf(id, row.seen),
  };
}
