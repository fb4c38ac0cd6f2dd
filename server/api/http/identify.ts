import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { fromNodeHeaders } from "better-auth/node";
import type { Caller } from "@/server/auth/caller";
import { operatorIn } from "@/server/auth/organisations";
import { callerOfToken } from "@/server/auth/tokens";
import { sha256 } from "@/server/base/digest";
import { ORGANISATION_HEADER } from "@/server/base/organisation-header";
import { isOutage } from "@/server/base/outage";
import { holds } from "@/server/base/roles";
import type { Settings } from "@/server/machine/settings";
import type { Exchange, Site } from "./exchange";
import { bearerTokenOf } from "./respond";

/** For what no notice announces: a token's expiry, or a sign-out. */
const LOOK_AGAIN_MS = 5000;

export async function callerOf(site: Site, { request, address }: Exchange): Promise<Caller | undefined> {
  const caller = await whoSent(site, request);
  return caller && { ...caller, address };
}

async function whoSent(site: Site, request: IncomingMessage): Promise<Caller | undefined> {
  const { headers } = request;
  const { database } = site.journal;
  if (headers.authorization === undefined)
    return headers.cookie ? site.signIn.callerOf(fromNodeHeaders(headers)) : undefined;
  const token = bearerTokenOf(request);
  if (token === undefined) return undefined;
  const isOperator = timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(site.operatorToken)));
  if (!isOperator) return callerOfToken(database, token);
  return operatorIn(database, Buffer.from(String(headers[ORGANISATION_HEADER] ?? ""), "base64url").toString());
}

/** Behind a proxy, the address that the proxy added last. A client can write all that comes before it. */
export function addressOf({ env }: Settings, { headers, socket }: IncomingMessage): string | undefined {
  if (!/^(1|true|yes)$/i.test(env.BELAY_BEHIND_PROXY?.trim() ?? "")) return socket.remoteAddress;
  const forwarded = String(headers["x-forwarded-for"]).split(",").at(-1)?.trim() ?? "";
  return isIP(forwarded) ? forwarded : socket.remoteAddress;
}

/** Cuts an answer that is still being sent, such as a stream, once its caller has less than they came with. */
export function endOnLossOfAccess(site: Site, exchange: Exchange, caller: Caller): void {
  const { response } = exchange;
  if (caller.actor.kind === "operator" || response.closed) return;
  const look = async (): Promise<void> => {
    const isKept = await callerOf(site, exchange).then(
      (now) => now?.organisationId === caller.organisationId && holds(now.role, caller.role),
      // Nothing can be read during an outage, and a notice follows it.
      (error: unknown) => isOutage(error),
    );
    if (!isKept) response.destroy();
  };
  const timer = setInterval(look, LOOK_AGAIN_MS).unref();
  const unlisten = site.journal.presence.on("access", (id) => (!id || id === caller.organisationId) && look());
  response.once("close", () => {
    clearInterval(timer);
    unlisten();
  });
}
