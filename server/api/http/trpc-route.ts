import type { TRPCError } from "@trpc/server";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import type { Caller } from "@/server/auth/caller";
import { logFault } from "../faults";
import { appRouter } from "../router";
import { runIdIn } from "../trpc";
import type { Exchange, Site } from "./exchange";

export const TRPC_PREFIX = "/api/trpc/";
export const MAX_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_BATCH = 20;

export function serveTrpc(site: Site, { request: req, response: res, url }: Exchange, caller: Caller): Promise<void> {
  res.setHeader("cache-control", "no-store");
  let refusal: TRPCError | undefined;
  return nodeHTTPRequestHandler({
    req,
    res,
    path: url.pathname.slice(TRPC_PREFIX.length),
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
    onError: ({ error, path, input }) => {
      if (error.code === "INTERNAL_SERVER_ERROR") logFault(error, { path, runId: runIdIn(input) });
    },
  });
}
