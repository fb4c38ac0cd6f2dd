import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { runsInstallation } from "@/server/auth/rights";
import { callerOfToken } from "@/server/auth/tokens";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { countAnswer } from "@/server/telemetry/instruments";
import { CHECK_NAMES, checkReadiness, type Check } from "@/server/telemetry/readiness";
import { scrape, SCRAPE_CONTENT_TYPE } from "@/server/telemetry/scrape";
import { bearerTokenOf, sendJson } from "./respond";

export const HEALTH_PATH = "/api/health";
export const READY_PATH = "/api/ready";
export const METRICS_PATH = "/api/metrics";

const MIN_TOKEN_CHARACTERS = 16;

/** A server, or with `workerId` a worker alone, which answers for itself. */
export interface Monitored {
  settings: Settings;
  journal: Journal;
  workerId?: string;
}

interface Asked {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
}

/** Anyone may ask, so those who ask at once share one look. */
const looks = new WeakMap<Journal, Promise<Check[]>>();

export async function serveHealth({ journal }: Monitored, { response }: Asked): Promise<void> {
  const answers = await journal.database.pool.query("SELECT 1").then(
    () => true,
    () => false,
  );
  sendJson(response, answers ? 200 : 503, { status: answers ? "ok" : "the database does not answer" });
}

export async function serveReadiness({ journal, workerId }: Monitored, { url, response }: Asked): Promise<void> {
  const excluded = url.searchParams.getAll("exclude").flatMap((names) => names.split(","));
  if (excluded.some((name) => !CHECK_NAMES.some((known) => known === name))) {
    return sendJson(response, 400, { message: `exclude takes any of ${CHECK_NAMES.join(", ")}.` });
  }
  const look = looks.get(journal) ?? checkReadiness(journal.database, workerId).finally(() => looks.delete(journal));
  looks.set(journal, look);
  const checks = (await look).filter(({ name }) => !excluded.includes(name));
  const isReady = checks.every(({ ok }) => ok);
  sendJson(response, isReady ? 200 : 503, { status: isReady ? "ready" : "not ready", checks });
}

export async function serveMetrics(monitored: Monitored, { request, response }: Asked): Promise<void> {
  await requireScraper(monitored, bearerTokenOf(request));
  const text = await scrape(monitored.journal, monitored.workerId);
  response.writeHead(200, { "content-type": SCRAPE_CONTENT_TYPE, "cache-control": "no-store" }).end(text);
}

/** A token that reads the metrics and nothing else. It needs no database, so it also works during an outage. */
export function metricsTokenOf({ env }: Settings): string | undefined {
  const token = env.BELAY_METRICS_TOKEN?.trim() || undefined;
  if (token === undefined || (token.length >= MIN_TOKEN_CHARACTERS && /^[!-~]+$/.test(token))) return token;
  throw new BelayError(
    "setup",
    `BELAY_METRICS_TOKEN must be ${MIN_TOKEN_CHARACTERS} or more ASCII characters with no space. "openssl rand -hex 24" makes one.`,
  );
}

async function requireScraper({ settings, journal }: Monitored, token: string | undefined): Promise<void> {
  const own = metricsTokenOf(settings);
  if (token && own && timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(own)))) return;
  const caller = token === undefined ? undefined : await callerOfToken(journal.database, token);
  if (caller && runsInstallation(caller)) return;
  throw new BelayError(
    caller ? "forbidden" : "unauthorized",
    'The metrics cover every organisation. Send "Authorization: Bearer TOKEN" with BELAY_METRICS_TOKEN, or with a token of an owner of the first organisation.',
  );
}

/** Counts an answer under one of a few names, since a path is the client's to choose. */
export function measureAnswer({ url = "" }: IncomingMessage, response: ServerResponse): void {
  const startedAt = performance.now();
  const route =
    /^\/api\/(trpc|v1|auth|health|ready|metrics)\b/.exec(url)?.[1] ?? (url.startsWith("/api/") ? "api" : "page");
  response.once("finish", () => {
    const isStream = String(response.getHeader("content-type")).startsWith("text/event-stream");
    if (!isStream) countAnswer(route, response.statusCode, performance.now() - startedAt);
  });
}
