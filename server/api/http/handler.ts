import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { TRPCError } from "@trpc/server";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { fromNodeHeaders } from "better-auth/node";
import { serveUpload } from "./upload-route";
import { operator, type Caller } from "@/server/auth/caller";
import { isFirstOwnerToken } from "@/server/auth/first-owner";
import type { SignIn } from "@/server/auth/sign-in";
import { callerOfToken } from "@/server/auth/tokens";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { DATABASE_AWAY, isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { SHARED_PAGE, SHARED_RECEIPT_PATH } from "@/server/receipt/shared";
import { MCP_PATH } from "@/server/run/remote";
import { appRouter } from "../router";
import { CODES } from "../trpc";
import { isAuthRoute, serveAuth } from "./auth-routes";
import { CALLBACK_PREFIX, serveCallback } from "./callback-route";
import { serveRemoteAgent } from "./mcp-route";
import { bearerTokenOf, redirect, sendJson } from "./respond";
import { serveSharedReceipt } from "./shared-receipt-route";
import { UPLOAD_PATH } from "@/server/run/upload";

const TRPC_PREFIX = "/api/trpc/";
const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_BATCH = 20;

// In tRPC's shape, but sent by the gate: tRPC itself would refuse a stream with a 200 and an error event.
const UNAUTHORIZED = {
  error: {
    message: 'Sign in, or send "Authorization: Bearer TOKEN" with a token from "belay token create NAME".',
    code: TRPC_ERROR_CODES_BY_KEY.UNAUTHORIZED,
    data: { code: "UNAUTHORIZED", httpStatus: 401 },
  },
};

const UNAVAILABLE = {
  error: {
    message: `${DATABASE_AWAY} Try again in a moment.`,
    code: TRPC_ERROR_CODES_BY_KEY.SERVICE_UNAVAILABLE,
    data: { code: "SERVICE_UNAVAILABLE", httpStatus: 503 },
  },
};

export interface Site {
  settings: Settings;
  journal: Journal;
  signIn: SignIn;
  publicUrl: string;
  /** Lets the command line on this machine in. It is kept in BELAY_HOME while the server runs. */
  operatorToken: string;
  servePage(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** The one gate in front of the API and the pages. Only health, signed callbacks and what it takes to sign in pass it unnamed. */
export function requestHandler(site: Site): RequestListener {
  return (request, response) => {
    response.setHeader("x-content-type-options", "nosniff").setHeader("referrer-policy", "same-origin");
    route(site, request, response).catch((error: unknown) => fail(response, error));
  };
}

async function route(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const target = `${site.publicUrl}${request.url}`;
  if (!request.url?.startsWith("/") || !URL.canParse(target))
    throw new BelayError("bad_input", "The request's path is malformed.");
  const url = new URL(target);
  const { pathname } = url;
  // Whatever serves the request must see the path that was let through, not one with ".." still in it.
  request.url = pathname + url.search;

  if (pathname === "/api/health") return serveHealth(site, response);
  if (pathname.startsWith(CALLBACK_PREFIX)) return serveCallback(site, pathname, request, response);
  if (isCrossSite(request, url)) return sendJson(response, 403, { message: "Requests from other sites are refused." });
  if (pathname === SHARED_RECEIPT_PATH) return serveSharedReceipt(site, request, response);
  if (pathname === MCP_PATH) return serveRemoteAgent(site, request, response);
  if (isAuthRoute(request.method, pathname)) {
    return serveAuth({ database: site.journal.database, signIn: site.signIn }, url, request, response);
  }
  if (pathname.startsWith("/_next/static/") || pathname === "/icon.svg") return site.servePage(request, response);

  const caller = await callerOf(site, request);
  if (pathname.startsWith("/api/")) {
    if (!caller) return sendJson(response, 401, UNAUTHORIZED);
    if (pathname.startsWith(TRPC_PREFIX)) return serveTrpc(site, caller, pathname, request, response);
    if (pathname === UPLOAD_PATH) return serveUpload({ ...site, caller }, request, response);
    throw new BelayError("not_found", "There is no such route.");
  }
  const elsewhere = await pageInstead(site, caller, url);
  if (elsewhere) return redirect(response, elsewhere);
  setContentPolicy(request, response);
  return site.servePage(request, response);
}

async function serveHealth({ journal }: Site, response: ServerResponse): Promise<void> {
  const answers = await journal.database.pool.query("SELECT 1").then(
    () => true,
    () => false,
  );
  sendJson(response, answers ? 200 : 503, { status: answers ? "ok" : "the database does not answer" });
}

/** Browsers attach the sign-in cookie to requests that other sites make, and name the site in `Origin`. */
function isCrossSite({ headers }: IncomingMessage, url: URL): boolean {
  const { origin, host } = headers;
  return origin !== undefined && origin !== url.origin && !(URL.canParse(origin) && new URL(origin).host === host);
}

async function callerOf(site: Site, request: IncomingMessage): Promise<Caller | undefined> {
  const { headers } = request;
  if (headers.authorization === undefined)
    return headers.cookie ? site.signIn.callerOf(fromNodeHeaders(headers)) : undefined;
  const token = bearerTokenOf(request);
  if (token === undefined) return undefined;
  const isOperator = timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(site.operatorToken)));
  return isOperator ? operator() : callerOfToken(site.journal.database, token);
}

function serveTrpc(
  site: Site,
  caller: Caller,
  pathname: string,
  req: IncomingMessage,
  res: ServerResponse,
): Promise<void> {
  res.setHeader("cache-control", "no-store");
  let refusal: TRPCError | undefined;
  return nodeHTTPRequestHandler({
    req,
    res,
    path: pathname.slice(TRPC_PREFIX.length),
    router: appRouter,
    maxBodySize: MAX_BODY_BYTES,
    maxBatchSize: MAX_BATCH,
    createContext: () => ({
      settings: site.settings,
      journal: site.journal,
      caller,
      onRefusal: (error: TRPCError) => (refusal = error),
    }),
    // tRPC would answer 200 to a stream that was refused before it began.
    responseMeta: ({ type }) =>
      type === "subscription" && refusal ? { status: getHTTPStatusCodeFromError(refusal) } : {},
    onError: ({ error, path }) => {
      if (error.code === "INTERNAL_SERVER_ERROR") log.error({ err: error.cause ?? error, path }, "A request failed.");
    },
  });
}

async function pageInstead({ journal }: Site, caller: Caller | undefined, url: URL): Promise<string | undefined> {
  if (url.pathname === "/sign-in" || url.pathname === SHARED_PAGE) return undefined;
  if (url.pathname === "/welcome") {
    if (await isFirstOwnerToken(journal.database, url.searchParams.get("token") ?? "")) return undefined;
    return caller ? "/" : "/sign-in?link=spent";
  }
  return caller ? undefined : `/sign-in?next=${encodeURIComponent(url.pathname + url.search)}`;
}

/** Next reads the nonce from the request's copy of the policy and puts it on its own scripts. */
function setContentPolicy(request: IncomingMessage, response: ServerResponse): void {
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
}

function fail(response: ServerResponse, error: unknown): void {
  if (isOutage(error) && !response.headersSent) return sendJson(response, 503, UNAVAILABLE);
  const status = error instanceof BelayError && getHTTPStatusCodeFromError(new TRPCError({ code: CODES[error.kind] }));
  if (!status) log.error({ err: error }, "A request failed.");
  if (response.headersSent) response.destroy();
  else
    sendJson(response, status || 500, {
      message: status ? error.message : "Belay could not answer. Its log has the cause.",
    });
}
