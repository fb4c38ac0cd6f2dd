import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import {
  createServer,
  request as httpRequest,
  STATUS_CODES,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline, type Duplex } from "node:stream";
import { messageOf } from "@/server/base/errors";
import type { HostVisit } from "@/server/run/values";
import { orNothing } from "../paths";
import { authorityOf, loopbackTargets, parseTarget, type Target } from "@/server/outbound/host-rules";
import { connectAlong, routeTo, tunnelThrough, upstreamHeaders, type Network } from "@/server/outbound/route";

/** Of each kind, allowed and refused, between two calls of `takeVisits`. */
export const MAX_VISITS = 200;
export const MAX_CONNECTIONS = 512;
/** A socket's whole path is limited to about 100 bytes. */
const LONGEST_TEMP_FOLDER = 70;
const HOP_HEADERS = ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];

type Dialled = { socket: Socket; upstream: URL | undefined } | { status: number; reason: string };

/** A sandbox's only way out: an HTTP proxy on a Unix socket that reaches the hosts its rules allow. */
export class HostProxy {
  readonly loopbackTargets: Target[];
  readonly #network: Network;
  readonly #sockets = new Set<Duplex>();
  readonly #allowed = new Map<string, HostVisit>();
  readonly #refused = new Map<string, HostVisit>();
  #server: Server | undefined;
  #folder: string | undefined;

  constructor(network: Network) {
    this.#network = network;
    this.loopbackTargets = loopbackTargets(network.rules);
  }

  /** Listens on a new socket, in place of any before, and returns its path. */
  async listen(): Promise<string> {
    await this.close();
    const temp = Buffer.byteLength(tmpdir()) > LONGEST_TEMP_FOLDER ? "/tmp" : tmpdir();
    this.#folder = await mkdtemp(join(temp, "belay-proxy-"));
    const path = join(this.#folder, "socket");
    this.#server = createServer({ requestTimeout: 0 }, (request, response) => {
      this.#forward(request, response).catch(() => response.destroy());
    });
    this.#server.maxConnections = MAX_CONNECTIONS;
    this.#server.on("connection", (socket) => this.#track(socket));
    this.#server.on("connect", (request, client, head) => {
      this.#tunnel(request, client, head).catch(() => client.destroy());
    });
    await once(this.#server.listen(path), "listening");
    // The sandbox may run as another user. On the host, the private folder keeps others out.
    await chmod(path, 0o666);
    return path;
  }

  async removeSocket(): Promise<void> {
    if (this.#folder) await rm(this.#folder, { recursive: true, force: true });
    this.#folder = undefined;
  }

  takeVisits(): HostVisit[] {
    const visits = [...this.#allowed.values(), ...this.#refused.values()];
    this.#allowed.clear();
    this.#refused.clear();
    return visits;
  }

  async close(): Promise<void> {
    this.#server?.close();
    this.#server = undefined;
    this.#sockets.forEach((socket) => socket.destroy());
    await this.removeSocket();
  }

  async #tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const dialled = await this.#dial(request.url, "https", client);
    if ("reason" in dialled) {
      // Most programs show only the status line of a refused tunnel.
      const line = `HTTP/1.1 ${dialled.status} ${STATUS_CODES[dialled.status]}: ${dialled.reason}`;
      const body = `${dialled.reason}\n`;
      const headers = `Content-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
      client.end(`${line}\r\n${headers}\r\n\r\n${body}`, () => client.destroy());
      return;
    }
    const { socket } = dialled;
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    socket.write(head);
    socket.on("error", () => client.destroy()).pipe(client);
    client.pipe(socket);
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = orNothing(() => new URL(request.url ?? ""));
    // Without this, one connection could hold any number of others open by sending requests ahead.
    if (!response.socket) return void request.socket.destroy();
    const dialled = await this.#dial(url?.protocol === "http:" ? authorityOf(url) : undefined, "http", response);
    if ("reason" in dialled) {
      response.writeHead(dialled.status, { "content-type": "text/plain" }).end(`${dialled.reason}\n`);
      return;
    }
    const { socket, upstream } = dialled;
    const { origin, host, pathname, search } = url as URL;
    const outgoing = httpRequest({
      createConnection: () => socket,
      method: request.method,
      path: `${upstream ? origin : ""}${pathname}${search}`,
      headers: { ...endToEndHeaders(request), host, ...(upstream && upstreamHeaders(upstream)) },
    });
    request.pipe(outgoing.on("error", () => response.destroy()));
    const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer));
    pipeline(answer, response, () => socket.destroy());
  }

  /** The connection ends when `owner` closes. */
  async #dial(
    authority: string | undefined,
    scheme: "http" | "https",
    owner: Duplex | ServerResponse,
  ): Promise<Dialled> {
    const target = parseTarget(authority ?? "");
    if (!target) return { status: 400, reason: "This proxy takes CONNECT host:port, or a whole http:// URL." };
    const host = `${target.host}:${target.port}`;
    const route = await routeTo(target, scheme, this.#network);
    if (route.kind === "refused") {
      if (this.#refused.size < MAX_VISITS) this.#refused.set(host, { host, allowed: false, reason: route.reason });
      return { status: 403, reason: route.reason };
    }
    if (this.#allowed.size < MAX_VISITS) this.#allowed.set(host, { host, allowed: true });

    try {
      const socket = await connectAlong(route, target);
      if (owner.destroyed) socket.destroy();
      owner.once("close", () => socket.destroy());
      const upstream = route.kind === "upstream" ? route.proxy : undefined;
      if (upstream && scheme === "https") await tunnelThrough(socket, upstream, target);
      return { socket, upstream };
    } catch (error) {
      return { status: 502, reason: `${host} could not be reached: ${messageOf(error).replace(/\s+/g, " ")}.` };
    }
  }

  #track(socket: Duplex): void {
    this.#sockets.add(socket);
    socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
  }
}

function endToEndHeaders({ headers }: IncomingMessage): IncomingMessage["headers"] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name)));
}
