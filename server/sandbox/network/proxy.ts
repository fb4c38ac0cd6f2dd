import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { authorityOf, loopbackTargets, parseTarget, type Target } from "@/server/outbound/host-rules";
import { connectAlong, routeTo, tunnelThrough, type Network, type Route } from "@/server/outbound/route";
import type { HostVisit } from "@/server/run/values";
import { forward } from "./forward";
import { MALFORMED, type Refusal, refuse, refuseTunnel, unreachable } from "./refusal";
import type { RegistryDesk } from "./registry-desk";
import { MAX_VISITS, Visits } from "./visits";

export const MAX_CONNECTIONS = 512;
/** A socket's whole path is limited to about 100 bytes. */
const LONGEST_TEMP_FOLDER = 70;
const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

type Admitted = Exclude<Route, { kind: "refused" }> & { target: Target };

/** A sandbox's only way out: an HTTP proxy on a Unix socket that reaches the hosts its rules allow. */
export class HostProxy {
  readonly loopbackTargets: Target[];
  readonly #network: Network;
  readonly #sockets = new Set<Duplex>();
  readonly #desk: RegistryDesk;
  readonly #visits = new Visits();
  /** For a tunnel whose requests the proxy reads, the registry that it leads to. */
  readonly #origins = new WeakMap<Duplex, string>();
  #server: Server | undefined;
  #folder: string | undefined;

  constructor(network: Network, desk: RegistryDesk) {
    this.#desk = desk;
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
    return this.#visits.take();
  }

  async close(): Promise<void> {
    this.#server?.close();
    this.#server = undefined;
    this.#sockets.forEach((socket) => socket.destroy());
    await this.removeSocket();
  }

  async #tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const passage = await this.#admit(request.url, "https");
    if ("reason" in passage) return refuseTunnel(client, passage);
    const { target } = passage;
    const origin = this.#desk.originAt(`${target.host}:${target.port}`);
    if (origin) return this.#readTunnel(client, head, origin);
    try {
      const socket = await connectAlong(passage, target);
      if (client.destroyed) socket.destroy();
      client.once("close", () => socket.destroy());
      if (passage.kind === "upstream") await tunnelThrough(socket, passage.proxy, target);
      client.write(ESTABLISHED);
      socket.write(head);
      socket.on("error", () => client.destroy()).pipe(client);
      client.pipe(socket);
    } catch (error) {
      refuseTunnel(client, unreachable(target, error));
    }
  }

  /** Serves the tunnel as one more connection to the proxy. */
  #readTunnel(client: Duplex, head: Buffer, origin: string): void {
    if (client.destroyed) return;
    client.write(ESTABLISHED);
    client.unshift(head);
    const inner = this.#desk.open(client, origin);
    this.#origins.set(inner, origin);
    this.#server?.emit("connection", inner);
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Without this, one connection could hold any number of others open by sending requests ahead.
    if (!response.socket) return void request.socket.destroy();
    const closed = new AbortController();
    response.once("close", () => closed.abort());
    const origin = request.url?.startsWith("/") ? this.#origins.get(request.socket) : undefined;
    const url = URL.parse((origin ?? "") + request.url);
    if (!url || (!origin && url.protocol !== "http:")) return refuse(response, MALFORMED);
    const passage = await this.#admit(authorityOf(url), url.protocol === "https:" ? "https" : "http");
    if ("reason" in passage) return refuse(response, passage);

    const onward = { url, passage, signal: closed.signal };
    const login = this.#desk.loginFor(request, url);
    try {
      if (login) await this.#desk.download({ ...onward, login }, request, response);
      else await forward({ ...onward, trust: this.#desk.trustIn(url) }, request, response);
    } catch (error) {
      if (response.headersSent) throw error;
      refuse(response, unreachable(passage.target, error));
    }
  }

  async #admit(authority: string | undefined, scheme: "http" | "https"): Promise<Admitted | Refusal> {
    const target = parseTarget(authority ?? "");
    if (!target) return MALFORMED;
    const host = `${target.host}:${target.port}`;
    const route = await routeTo(target, scheme, this.#network);
    if (route.kind !== "refused" && this.#visits.allow(host)) return { ...route, target };
    const reason = route.kind === "refused" ? route.reason : `One command may reach at most ${MAX_VISITS} hosts.`;
    this.#visits.refuse(host, reason);
    return { status: 403, reason };
  }

  #track(socket: Duplex): void {
    this.#sockets.add(socket);
    socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
  }
}
