import type { IncomingMessage, ServerResponse } from "node:http";
import { BelayError } from "@/server/base/errors";
import { DATABASE_AWAY, isOutage } from "@/server/base/outage";
import { log } from "@/server/machine/log";
import { answerStarting, type Listener } from "./listen";
import {
  HEALTH_PATH,
  METRICS_PATH,
  READY_PATH,
  serveHealth,
  serveMetrics,
  serveReadiness,
  type Monitored,
} from "./monitoring-routes";
import { sendJson } from "./respond";

const ROUTES = new Map([
  [HEALTH_PATH, serveHealth],
  [READY_PATH, serveReadiness],
  [METRICS_PATH, serveMetrics],
]);

/** All that a worker alone serves. */
export function serveWorker({ server }: Listener, worker: Monitored): void {
  server.off("request", answerStarting);
  server.on("request", (request, response) => {
    route(worker, request, response).catch((error: unknown) => fail(response, error));
  });
}

async function route(worker: Monitored, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const target = `http://worker${request.url}`;
  const url = URL.canParse(target) ? new URL(target) : undefined;
  const serve = url && ROUTES.get(url.pathname);
  if (!serve) return sendJson(response, 404, { message: `A worker serves only ${[...ROUTES.keys()].join(", ")}.` });
  if (request.method !== "GET") return sendJson(response.setHeader("allow", "GET"), 405, { message: "Send GET." });
  return serve(worker, { request, response, url });
}

function fail(response: ServerResponse, error: unknown): void {
  if (isOutage(error)) return sendJson(response, 503, { message: DATABASE_AWAY });
  if (error instanceof BelayError) {
    return sendJson(response, error.kind === "forbidden" ? 403 : 401, { message: error.message });
  }
  log.error({ err: error }, "A request failed.");
  sendJson(response, 500, { message: "The worker could not answer. Its log has the cause." });
}
