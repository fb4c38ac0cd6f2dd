import { isIP } from "node:net";
import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { explainUnknownUndo, isOfferedBy, undosOf } from "@/server/contract/tool-names";
import { urlsOf } from "@/server/contract/tool-reach";
import { BUILT_IN_TOOLS, type ToolDeclaration } from "@/server/contract/tools";
import type { Database } from "@/server/database/connect";
import { refuseToolHosts } from "@/server/gateway/outside/guarded-hosts";
import { explainUnregistered, registeredDeclarations } from "@/server/gateway/outside/registered";
import {
  authorityOf,
  isLoopbackName,
  isPublicAddress,
  listsHostOf,
  withoutBrackets,
} from "@/server/outbound/host-rules";
import type { PinnedTool } from "@/server/run/rights";

/** The declarations of the tools that a contract names or declares. */
export async function pinTools(
  database: Database,
  projectId: string,
  { tools: { named, declared }, workspace }: Contract,
  allowHosts: string[],
): Promise<PinnedTool[]> {
  if (named.length + declared.length + workspace.network.length === 0) return [];
  const registered = await registeredDeclarations(database, projectId);
  refuseToolHosts("workspace.network", workspace.network, registered, allowHosts);
  for (const declaration of declared) {
    refuseShadow(declaration, registered);
    if (declaration.kind !== "mcp" || declaration.transport.kind !== "stdio") continue;
    refuseToolHosts(`The network of ${declaration.name}`, declaration.transport.network, registered, allowHosts);
  }
  const pinned = [
    ...named.map((name): PinnedTool => ({ level: "project", declaration: resolve(name, registered) })),
    ...declared.map((declaration): PinnedTool => ({ level: "contract", declaration })),
  ];
  const all = pinned.map(({ declaration }) => declaration);
  for (const declaration of all) {
    const undo = undosOf(declaration).find((tool) => !isOfferedBy(all, tool));
    if (undo) refuse(`The undo of ${declaration.name}: ${explainUnknownUndo(undo, all)}`);
    refusePrivateHost(declaration, allowHosts);
  }
  return pinned;
}

function refuse(message: string): never {
  throw new BelayError("bad_input", message);
}

function resolve(name: string, registered: ToolDeclaration[]): ToolDeclaration {
  const found = registered.find((each) => each.name === name);
  if (!found && BUILT_IN_TOOLS.some((builtIn) => builtIn === name.toLowerCase())) {
    refuse(`"${name}" is a built-in tool. List it under "built_in_tools", not under "tools".`);
  }
  return found ?? refuse(explainUnregistered(name, registered));
}

/** A second declaration of the same service would get round the class and the rules that the project gave the first. */
function refuseShadow(own: ToolDeclaration, registered: ToolDeclaration[]): void {
  const namesake = registered.find(({ name }) => name.toLowerCase() === own.name.toLowerCase());
  if (namesake) {
    refuse(`The project has a tool "${namesake.name}". List its name alone under "tools", or give yours another name.`);
  }
  const places = new Set(placesOf(own));
  for (const other of registered) {
    const shared = placesOf(other).find((place) => places.has(place));
    if (shared === undefined) continue;
    refuse(
      `${own.name} reaches ${shared}, as the project's tool "${other.name}" does. Use that tool, or register yours with "belay tools add".`,
    );
  }
}

/** Spellings of one service come out the same: either scheme, a dot after the name, any name of the loopback. */
function placesOf(declaration: ToolDeclaration): string[] {
  const hosts = urlsOf(declaration).map((url) => {
    const { hostname, port } = new URL(url);
    const host = hostname.replace(/(?<!\.)\.+$/, "");
    return `${isLoopbackName(host) ? "localhost" : host}${["", "80", "443"].includes(port) ? "" : `:${port}`}`;
  });
  if (declaration.kind === "http" || declaration.transport.kind === "http") return hosts;
  return [...hosts, `the command "${declaration.transport.command.replace(/["']/g, "").replace(/\s+/g, " ")}"`];
}

/** Only what shows without a look-up. Each request is checked again, on the address that it goes to. */
function refusePrivateHost(declaration: ToolDeclaration, allowHosts: string[]): void {
  for (const url of urlsOf(declaration).map((each) => new URL(each))) {
    const address = withoutBrackets(url.hostname);
    const isPrivate = isIP(address) ? !isPublicAddress(address) : isLoopbackName(address);
    if (!isPrivate || listsHostOf(allowHosts, url)) continue;
    refuse(
      `${declaration.name} calls ${authorityOf(url)}, which is not a public address. The operator must list it in BELAY_ALLOW_HOSTS.`,
    );
  }
}
