import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import type { Caller } from "@/server/auth/caller";
import { isFirstOwnerToken } from "@/server/auth/first-owner";
import { BelayError } from "@/server/base/errors";
import { partyOf } from "@/server/run/records";
import { admitted } from "../admitted";
import { refusalFor } from "../faults";
import { NOTHING_RUNS, setContentPolicy } from "./content-policy";
import type { Exchange, Site } from "./exchange";
import { addressOf, callerOf, endOnLossOfAccess } from "./identify";
import { rateLimitsOf, type RateLimits } from "./rate-limits";
import { redirect, refuse } from "./respond";
import { OPEN_PAGES, routeAt, type Route } from "./routes";
import { MAX_BATCH, TRPC_PREFIX } from "./trpc-route";

/** The one gate in front of the API and the pages. `ROUTES` says what it asks of a request. */
export function requestHandler(site: Site): RequestListener {
  const count = rateLimitsOf(site.settings);
  return (request, response) => {
    response.setHeader("x-content-type-options", "nosniff").setHeader("referrer-policy", "same-origin");
    response.setHeader("content-security-policy", NOTHING_RUNS);
    dispatch(site, count, request, response).catch((error: unknown) => fail(response, error));
  };
}

async function dispatch(
  site: Site,
  count: RateLimits,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const target = `${site.publicUrl}${request.url}`;
  if (!request.url?.startsWith("/") || !URL.canParse(target))
    throw new BelayError("bad_input", "The request's path is malformed.");
  const url = new URL(target);
  const { pathname } = url;
  // Whatever serves the request must see the path that was let through, not one with ".." still in it.
  request.url = pathname + url.search;
  const exchange = { request, response, url, address: addressOf(site.settings, request) };

  const route = routeAt(pathname);
  if (!route?.takesOtherSites && isCrossSite(exchange)) {
    throw new BelayError("forbidden", "Requests from other sites are refused.");
  }
  if (route) return serveRoute(site, count, route, exchange);
  if (pathname.startsWith("/_next/static/") || pathname === "/icon.svg") return site.servePage(request, response);
  if (pathname.startsWith("/api/")) {
    await requireCaller(site, count, exchange);
    throw new BelayError("not_found", "There is no such route.");
  }
  const elsewhere = await pageInstead(site, await callerOf(site, exchange), url);
  if (elsewhere) return redirect(response, elsewhere);
  setContentPolicy(request, response);
  return site.servePage(request, response);
}

async function serveRoute(site: Site, count: RateLimits, route: Route, exchange: Exchange): Promise<void> {
  const { request, response, url, address = "" } = exchange;
  if (route.method && route.method !== request.method) {
    const message = `Send ${route.method} to ${url.pathname}.`;
    return refuse(response.setHeader("allow", route.method), "METHOD_NOT_SUPPORTED", message);
  }
  switch (route.proof) {
    case "none":
    case "own":
      if (route.isSignIn) await count("signIns", address, response);
      if (route.isHook) await count("hooks", address, response);
      return route.serve(site, exchange);
    case "rights": {
      const caller = await requireCaller(site, count, exchange);
      return route.serve(admitted({ ...site, caller }, route.requires.name, route.requires), exchange);
    }
    case "procedures":
      return route.serve(site, exchange, await requireCaller(site, count, exchange));
  }
}

async function requireCaller(site: Site, count: RateLimits, exchange: Exchange): Promise<Caller> {
  const { request, response, url } = exchange;
  const caller = await callerOf(site, exchange);
  if (!caller) {
    const message = 'Sign in, or send "Authorization: Bearer TOKEN" with a token from "belay token create NAME".';
    throw new BelayError("unauthorized", message);
  }
  if (caller.actor.kind === "operator") return caller;
  // By party, so that making more tokens buys no more calls.
  const who = `${caller.organisationId} ${partyOf(caller.actor)}`;
  const calls = url.pathname.startsWith(TRPC_PREFIX) ? Math.min(url.pathname.split(/,|%2c/i).length, MAX_BATCH) : 1;
  await count("calls", who, response, calls);
  if (request.method === "GET") endOnLossOfAccess(site, exchange, caller);
  else await count("posts", who, response, calls);
  return caller;
}

/** Browsers attach the sign-in cookie to requests that other sites make, and say so in one of two headers. */
function isCrossSite({ request: { method, headers }, url }: Exchange): boolean {
  const { origin, host } = headers;
  if (origin !== undefined) return origin !== url.origin && !(URL.canParse(origin) && new URL(origin).host === host);
  return method !== "GET" && method !== "HEAD" && /^(cross|same)-site$/.test(headers["sec-fetch-site"] ?? "");
}

async function pageInstead({ journal }: Site, caller: Caller | undefined, url: URL): Promise<string | undefined> {
  if (OPEN_PAGES.includes(url.pathname)) return undefined;
  if (url.pathname === "/welcome") {
    if (await isFirstOwnerToken(journal.database, url.searchParams.get("token") ?? "")) return undefined;
    return caller ? "/" : "/sign-in?link=spent";
  }
  return caller ? undefined : `/sign-in?next=${encodeURIComponent(url.pathname + url.search)}`;
}

function fail(response: ServerResponse, error: unknown): void {
  const { code, message } = refusalFor(error);
  if (response.headersSent) response.destroy();
  else refuse(response, code, message);
}
