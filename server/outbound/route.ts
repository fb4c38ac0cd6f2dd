import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectSecurely } from "node:tls";
import type { Environment } from "@/server/machine/settings";
import {
  isLoopbackName,
  isPublicAddress,
  matchesAny,
  mayAskFor,
  mayBePrivate,
  withoutBrackets,
  type HostRules,
  type Target,
} from "./host-rules";

const CONNECT_TIMEOUT_MS = 30_000;

export interface Network {
  rules: HostRules;
  /** The operator's environment, which may name a proxy of their own. */
  env: Environment;
  resolve?: (host: string) => Promise<string[]>;
}

export type Route =
  { kind: "refused"; reason: string } | { kind: "direct"; addresses: string[] } | { kind: "upstream"; proxy: URL };

/** Checks the name before it is looked up, so that a look-up cannot carry data out, and then every address. */
export async function routeTo(target: Target, scheme: "http" | "https", network: Network): Promise<Route> {
  const { rules, env, resolve = resolveName } = network;
  const { host, port } = target;
  const refuse = (reason: string): Route => ({ kind: "refused", reason });
  const list = rules.listedIn ?? "workspace.network in the contract";
  if (!mayAskFor(rules, target)) return refuse(`${host} is not allowed. Add it to ${list}.`);

  const literal = withoutBrackets(host);
  const addresses = isIP(literal) ? [literal] : await resolve(host).catch(() => []);
  if (!mayBePrivate(rules, target) && !addresses.every(isPublicAddress)) {
    return refuse(
      `${host} is a private address. Add ${host}:${port} to ${rules.listedIn ?? "workspace.network"} and to BELAY_ALLOW_HOSTS.`,
    );
  }
  const proxy = upstreamFor(target, scheme, env);
  if (!proxy) return { kind: "direct", addresses };
  // Behind a proxy, outside names often do not resolve. One that cannot be checked has to be named.
  if (addresses.length > 0 || matchesAny(rules.listed, target)) return { kind: "upstream", proxy };
  return refuse(`${host} does not resolve here, so it may be private. Add it to ${list}.`);
}

/** Connects to the addresses that were checked, never to a second answer for the same name; or to the upstream proxy. */
export async function connectAlong(route: Exclude<Route, { kind: "refused" }>, target: Target): Promise<Socket> {
  if (route.kind === "upstream") {
    const host = withoutBrackets(route.proxy.hostname);
    const secure = route.proxy.protocol === "https:";
    const port = Number(route.proxy.port) || (secure ? 443 : 80);
    return connected(
      secure ? connectSecurely({ host, port, servername: isIP(host) ? "" : host }) : connect(port, host),
    );
  }
  if (route.addresses.length === 0) throw new Error("its name does not resolve");
  const answers: LookupAddress[] = route.addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host: withoutBrackets(target.host),
    port: target.port,
    allowHalfOpen: true,
    autoSelectFamily: true,
    lookup: (_name, _options, answer) => process.nextTick(answer, null, answers),
  });
  return connected(socket);
}

/** Turns a connection to the upstream proxy into one to the target. */
export async function tunnelThrough(socket: Socket, proxy: URL, { host, port }: Target): Promise<void> {
  const path = `${host}:${port}`;
  const headers = { host: path, ...upstreamHeaders(proxy) };
  const request = httpRequest({ createConnection: () => socket, method: "CONNECT", path, headers }).end();
  const answer = await once(request, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
  const [response, , head] = answer as [IncomingMessage, Socket, Buffer];
  if (response.statusCode !== 200) throw new Error(`the operator's proxy answered ${response.statusCode}`);
  socket.unshift(head);
}

export function upstreamHeaders({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  return username ? { "proxy-authorization": `Basic ${login}` } : {};
}

async function connected(socket: Socket): Promise<Socket> {
  // Errors reach the reader as a closed connection.
  socket.on("error", () => socket.destroy());
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function resolveName(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

function upstreamFor({ host, port }: Target, scheme: string, env: Environment): URL | undefined {
  const setting = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const address = setting(`${scheme}_proxy`);
  const exceptions = setting("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ""));
  const excepted = exceptions.some(
    (entry) => entry === "*" || [`.${host}`, `.${host}:${port}`].some((name) => name.endsWith(`.${entry}`)),
  );
  if (!address || excepted || isLoopbackName(host)) return undefined;
  return URL.parse(address.includes("://") ? address : `http://${address}`) ?? undefined;
}
