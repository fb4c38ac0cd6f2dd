import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import type { Trust } from "@/server/outbound/connection";
import { authorityOf } from "@/server/outbound/host-rules";
import { send } from "@/server/outbound/send";
import type { OpenPassage } from "@/server/outbound/way";
import { withTokens } from "../registries/address-tokens";
import type { Handover } from "../registries/handover";
import { type Login, loginFor } from "../registries/logins";
import { identityFor } from "./authority";
import { Mask } from "./mask";

/** No other header goes with a credential: one could change the method, or ask for half of an echoed token. */
const ASKING_HEADERS = /^(accept|user-agent|cache-control|if-none-match|if-modified-since)$/;
const WITHHELD_HEADERS =
  /^(set-cookie|authorization|accept-ranges|connection|keep-alive|transfer-encoding|trailer|.*-token)$/;

/** Where the proxy stands in for the private registries of one session, to add their credentials to downloads. */
export class RegistryDesk {
  readonly #logins: Login[];
  readonly #unverifiedHosts: Set<string>;
  readonly #contexts: { own: SecureContext; outward: SecureContext } | undefined;

  /** Makes the session of `handover`, and no other, trust the desk's certificate. */
  constructor(handover: Handover) {
    this.#logins = handover.logins;
    this.#unverifiedHosts = handover.unverifiedHosts;
    const secure = handover.logins.filter(({ registry }) => registry.protocol === "https:");
    if (secure.length === 0) return;
    const { authority, ...identity } = identityFor([...new Set(secure.map(({ registry }) => registry.hostname))]);
    const outward = createSecureContext({ ca: handover.certificates() });
    this.#contexts = { own: createSecureContext(identity), outward };
    handover.trust(authority);
  }

  /** The origin of a private registry at `host:port`. The proxy has to read the requests in a tunnel to one. */
  originAt(authority: string): string | undefined {
    const origins = this.#logins.filter(({ registry }) => authorityOf(registry) === authority);
    return (origins.find(({ registry }) => registry.protocol === "https:") ?? origins[0])?.registry.origin;
  }

  /** What the sandbox says through its tunnel to `origin`, in the clear. */
  open(tunnel: Duplex, origin: string): Duplex {
    if (!origin.startsWith("https:")) return tunnel;
    return new TLSSocket(tunnel, { isServer: true, secureContext: this.#contexts?.own, ALPNProtocols: ["http/1.1"] });
  }

  /** How the real registry is checked: as the operator's own tools would. */
  trustIn(url: URL): Trust {
    const isUnverified = [url.hostname, authorityOf(url)].some((host) => this.#unverifiedHosts.has(host));
    return { secureContext: this.#contexts?.outward, rejectUnauthorized: !isUnverified };
  }

  loginFor({ method = "" }: IncomingMessage, url: URL): Login | undefined {
    return loginFor(this.#logins, method, url);
  }

  /** A redirect goes back to the sandbox, whose next request is judged afresh. */
  async download(
    { url, login, passage, signal }: { url: URL; login: Login; passage: OpenPassage; signal: AbortSignal },
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const asked = Object.entries(request.headers).filter(([name]) => ASKING_HEADERS.test(name));
    const headers = {
      ...Object.fromEntries(asked.map(([name, value]) => [name, String(value)])),
      "accept-encoding": request.headers["accept-encoding"]?.includes("gzip") ? "gzip" : "identity",
      ...(login.authorization && { authorization: login.authorization }),
    };
    const method = request.method ?? "GET";
    const outgoing = { url: withTokens(url, login.real), method, headers, signal, trust: this.trustIn(url) };
    const reply = await send(outgoing, async () => passage);
    if ((reply.headers["content-encoding"] ?? "identity") !== "identity") {
      reply.body.destroy();
      throw new Error("its reply is in an encoding that cannot be checked for the credential");
    }
    const mask = new Mask(login.secrets);
    const kept = Object.entries(reply.headers).filter(([name]) => !WITHHELD_HEADERS.test(name));
    response.writeHead(reply.status, Object.fromEntries(kept.map(([name, value]) => [name, mask.header(value)])));
    await pipeline(reply.body, mask.stream(), response);
  }
}
