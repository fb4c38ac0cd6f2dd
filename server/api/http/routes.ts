import type { Caller } from "@/server/auth/caller";
import type { Requirement } from "@/server/auth/rights";
import { SHARED_PAGE, SHARED_RECEIPT_PATH } from "@/server/receipt/shared";
import { HOOKS_PREFIX } from "@/server/run/firings";
import { MCP_PATH } from "@/server/run/remote";
import { UPLOAD_PATH } from "@/server/run/upload";
import type { Asking } from "../admitted";
import { REST_PREFIX } from "../rest/operations";
import * as auth from "./auth-routes";
import { CALLBACK_PREFIX, serveCallback } from "./callback-route";
import type { Exchange, Site } from "./exchange";
import { serveHook } from "./hook-route";
import { serveRemoteAgent } from "./mcp-route";
import { HEALTH_PATH, METRICS_PATH, READY_PATH, serveHealth, serveMetrics, serveReadiness } from "./monitoring-routes";
import { OPENAPI_PATH, serveOpenApi } from "./openapi-route";
import { serveRest } from "./rest-route";
import { serveSharedReceipt } from "./shared-receipt-route";
import { serveTrpc, TRPC_PREFIX } from "./trpc-route";
import { serveUpload } from "./upload-route";

interface Place {
  /** One that ends in a slash stands for all that is below it. */
  path: string;
  /** Any other gets 405. Without it, the route sees every method. */
  method?: "GET" | "POST";
  /** Only for a route that never reads the sign-in cookie. */
  takesOtherSites?: true;
}

/** Each route says what its requests must prove, and the gate holds them to it. */
export type Route = Place &
  (
    | {
        /** `none`: it gives nobody's data. `own`: it checks a password, a signature or a link of its own. */
        proof: "none" | "own";
        /** It counts against the limit on tries to sign in. */
        isSignIn?: true;
        /** It counts against the limit on incoming webhooks. */
        isHook?: true;
        serve(site: Site, exchange: Exchange): Promise<void>;
      }
    | {
        /** A token or a sign-in, which meets `requires`. */
        proof: "rights";
        requires: Requirement & { name: string; changes: boolean };
        serve(asking: Asking, exchange: Exchange): Promise<void>;
      }
    | {
        /** A token or a sign-in. It only calls procedures, and each of those checks the rights. */
        proof: "procedures";
        serve(site: Site, exchange: Exchange, caller: Caller): Promise<void>;
      }
  );

const SIGN_IN = { method: "POST", proof: "own", isSignIn: true } as const;

/** All that the server answers, beside the dashboard's pages. */
export const ROUTES: Route[] = [
  { path: TRPC_PREFIX, proof: "procedures", serve: serveTrpc },
  { path: REST_PREFIX, proof: "procedures", serve: serveRest },
  { path: OPENAPI_PATH, method: "GET", proof: "none", takesOtherSites: true, serve: serveOpenApi },
  {
    path: UPLOAD_PATH,
    method: "POST",
    proof: "rights",
    requires: { name: "uploads.create", needs: "author", reach: "project", changes: true },
    serve: (asking, { request, response }) => serveUpload(asking, request, response),
  },
  { path: HEALTH_PATH, proof: "none", takesOtherSites: true, serve: serveHealth },
  { path: READY_PATH, proof: "none", takesOtherSites: true, serve: serveReadiness },
  { path: METRICS_PATH, method: "GET", proof: "own", serve: serveMetrics },
  {
    path: CALLBACK_PREFIX,
    proof: "own",
    takesOtherSites: true,
    serve: (site, { url, request, response }) => serveCallback(site, url.pathname, request, response),
  },
  { path: HOOKS_PREFIX, method: "POST", proof: "own", isHook: true, takesOtherSites: true, serve: serveHook },
  { path: MCP_PATH, proof: "own", serve: (site, { request, response }) => serveRemoteAgent(site, request, response) },
  {
    path: SHARED_RECEIPT_PATH,
    method: "GET",
    proof: "own",
    serve: (site, { request, response }) => serveSharedReceipt(site, request, response),
  },

  { path: "/api/auth/methods", method: "GET", proof: "none", serve: auth.serveMethods },
  { path: "/api/auth/sign-out", method: "POST", proof: "none", serve: auth.serveSignOut },
  { path: "/api/auth/sign-in/email", ...SIGN_IN, serve: auth.serveSignIn },
  { path: "/api/auth/first-owner", ...SIGN_IN, serve: auth.serveFirstOwner },
  { path: "/api/auth/invitation", method: "POST", proof: "own", serve: auth.serveInvitation },
  { path: "/api/auth/join", ...SIGN_IN, serve: auth.serveJoin },
  { path: "/api/auth/oidc", ...SIGN_IN, proof: "none", serve: auth.serveOidcStart },
  { path: auth.OIDC_CALLBACK_PATH, method: "GET", proof: "own", serve: auth.serveOidcCallback },
];

/** The pages that need no sign-in. */
export const OPEN_PAGES: string[] = ["/sign-in", "/join", SHARED_PAGE];

export function routeAt(pathname: string): Route | undefined {
  return ROUTES.find(({ path }) => (path.endsWith("/") ? pathname.startsWith(path) : pathname === path));
}
