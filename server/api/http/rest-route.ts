import { callTRPCProcedure, getTRPCErrorFromUnknown, getTRPCErrorShape } from "@trpc/server";
import type { Caller } from "@/server/auth/caller";
import { BelayError } from "@/server/base/errors";
import { operationsAt, type Operation } from "../rest/operations";
import { readInput } from "../rest/read-input";
import { appRouter } from "../router";
import type { Context } from "../trpc";
import type { Exchange, Site } from "./exchange";
import { OPENAPI_PATH } from "./openapi-route";
import { refuse, sendJson } from "./respond";
import { serveTrpc, TRPC_PREFIX } from "./trpc-route";

/** Calls the procedure that a path stands for. Rights, scope, auditing and the checks on input are the procedure's. */
export async function serveRest(site: Site, exchange: Exchange, caller: Caller): Promise<void> {
  const { request, response, url } = exchange;
  const { found, segment } = operationsAt(url.pathname);
  if (found.length === 0) throw new BelayError("not_found", `There is no such route. ${OPENAPI_PATH} lists them.`);
  const operation = found.find(({ method }) => method === request.method);
  if (!operation) {
    const methods = found.map(({ method }) => method);
    const message = `Send ${methods.join(" or ")} to ${found[0]?.path}.`;
    return refuse(response.setHeader("allow", methods.join(", ")), "METHOD_NOT_SUPPORTED", message);
  }

  const { name: path, type } = operation;
  const ctx: Context = { settings: site.settings, journal: site.journal, caller };
  const closed = new AbortController();
  response.once("close", () => response.writableFinished || closed.abort());
  try {
    const input = await readInput(operation, segment, request, url.searchParams);
    // A stream is opened here only to see whether it is refused, which tRPC would say as an event and not as JSON.
    const signal = type === "subscription" ? AbortSignal.abort() : closed.signal;
    const call = { router: appRouter, path, type, ctx, signal, getRawInput: async () => input, batchIndex: 0 };
    const result: unknown = await callTRPCProcedure(call);
    if (type === "subscription") await serveTrpc(site, asTrpc(exchange, operation, input), caller);
    else sendJson(response, 200, result ?? null);
  } catch (thrown) {
    const error = getTRPCErrorFromUnknown(thrown);
    if (error.code === "INTERNAL_SERVER_ERROR") throw error.cause ?? error;
    const { message } = getTRPCErrorShape({ config: appRouter._def._config, error, type, path, ctx, input: undefined });
    refuse(response, error.code, message);
  }
}

function asTrpc(exchange: Exchange, { name }: Operation, input: unknown): Exchange {
  exchange.request.url = `${TRPC_PREFIX}${name}?input=${encodeURIComponent(JSON.stringify(input))}`;
  return { ...exchange, url: new URL(exchange.request.url, exchange.url) };
}
