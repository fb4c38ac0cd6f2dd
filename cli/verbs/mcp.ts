import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { McpServerView } from "@/server/api/routers/mcp";
import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import type { Risk } from "@/server/contract/tools";
import type { KnownTool } from "@/server/gateway/mcp/classes";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

const SHORT_DIGEST = 16;
const NONE = 'No MCP server is known. Declare one under "tools" in a contract, or register one with "belay tools".';

export function listMcpTools(name: string | undefined, { json, project }: JsonOption & ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.mcp.list.query({ project });
    if (json) printJson(name === undefined ? items : toolsNamed(items, name));
    else if (name === undefined) print(items.map(serverText).join("\n\n") || NONE);
    else print(toolsNamed(items, name).map(toolText).join("\n\n"));
    return EXIT.ok;
  });
}

export function discoverMcpServer(server: string, { json, project }: JsonOption & ProjectOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const found = await api.mcp.discover.mutate({ server, project });
    if (json) printJson(found);
    else print(serverText(found));
    return EXIT.ok;
  });
}

export function classMcpTool(
  name: string,
  risk: Risk,
  options: JsonOption & ProjectOption & { digest?: string },
): Promise<number> {
  const { project } = options;
  return withConnection(async ({ api }) => {
    const { id, digest } = chosenOf(toolsNamed((await api.mcp.list.query({ project })).items, name), options.digest);
    const classed = await api.mcp.class.mutate({ id, digest, risk, project });
    if (options.json) printJson(classed);
    else print(`${classed.name} is now ${classed.risk}.`);
    return EXIT.ok;
  });
}

function toolsNamed(servers: McpServerView[], name: string): [KnownTool, ...KnownTool[]] {
  const [first, ...others] = servers.flatMap(({ tools }) => tools).filter((tool) => tool.name === name);
  if (first) return [first, ...others];
  throw new BelayError("not_found", `There is no MCP tool "${oneLine(name, 80)}". "belay mcp" lists them.`);
}

/** A name alone will do while it has only ever stood for one definition. */
function chosenOf(tools: [KnownTool, ...KnownTool[]], digest: string | undefined): KnownTool {
  const [first] = tools;
  const look = `Read "belay mcp list ${first.name}", and give the digest that it shows with --digest.`;
  if (digest === undefined) {
    if (tools.length === 1 && first.review !== "changed") return first;
    const why = tools.length > 1 ? `${tools.length} servers have a tool of that name` : "Its definition has changed";
    throw new BelayError("bad_input", `${why}. ${look}`);
  }
  const given = digest.trim().toLowerCase();
  const chosen = tools.find((tool) => given.length >= SHORT_DIGEST && tool.digest.startsWith(given));
  if (chosen) return chosen;
  throw new BelayError("conflict", `That is not the digest of its present definition. ${look}`);
}

function serverText({ name, address, registered, tools }: McpServerView): string {
  const heading = `${name}: ${oneLine(address, 120)}${registered ? " (registered)" : ""}`;
  if (tools.length === 0) return `${heading}\nNo tool has been seen. "belay mcp discover ${name}" asks the server.`;
  const rows = tools.map((tool) => [
    tool.name,
    tool.risk,
    standingOf(tool),
    hintsOf(tool),
    oneLine(tool.seen.description ?? "", 60),
  ]);
  return `${heading}\n${table([["TOOL", "CLASS", "REVIEW", "ITS OWN HINTS", "DESCRIPTION"], ...rows])}`;
}

function standingOf({ review, classed }: KnownTool): string {
  return review ?? `by ${oneLine(classed?.by.name ?? "", 40)}`;
}

function hintsOf({ hints }: KnownTool): string {
  const named = ["readOnly", "destructive", "idempotent", "openWorld"];
  return named.filter((hint) => hints[`${hint}Hint`] === true).join(",") || "-";
}

function toolText(tool: KnownTool): string {
  const [before = "", after = ""] = [tool.accepted, tool.seen].map((each) => `${JSON.stringify(each, null, 2)}\n`);
  const options = { context: Infinity, headerOptions: FILE_HEADERS_ONLY };
  const definition =
    before === after ? after : createTwoFilesPatch("accepted", "now", before, after, undefined, undefined, options);
  const facts = [
    ["Tool", tool.name],
    ["Server", oneLine(tool.address)],
    ["Class", `${tool.risk} (${standingOf(tool)})`],
    ["Digest", tool.digest.slice(0, SHORT_DIGEST)],
  ];
  return `${table(facts)}\n${visible(definition).trimEnd()}`;
}
