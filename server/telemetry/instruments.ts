import { Counter, Histogram, Registry } from "prom-client";
import type { JournalEvent } from "@/server/run/events";
import { VERDICTS } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { modelOf } from "@/server/run/turns";
import { exchangeIn, partsOf, plainName, type Exchange } from "./exchanges";

/** What this process has done since it started. Prometheus adds the processes up. */
export const ownMetrics: Registry = new Registry();

/** Contracts and agents choose the names of models and tools, and each name is a series for ever. */
const MAX_NAMES = 100;
const SLOW_SECONDS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900];

const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
  new Counter({ name: `belay_${name}_total`, help, labelNames, registers: [ownMetrics] });
const seconds = (name: string, help: string, buckets: number[], ...labelNames: string[]): Histogram =>
  new Histogram({ name: `belay_${name}_duration_seconds`, help, buckets, labelNames, registers: [ownMetrics] });

const committed = counter("events", "Events that this worker has committed to journals.");
const finishes = counter("runs_finished", "Runs that finished, children included.", "verdict");
const interruptions = counter("run_interruptions", "Times that Belay or its machine could not go on with a run.");
const requests = counter("model_requests", "Requests to models.", "provider", "model", "outcome");
const tokens = counter("model_tokens", "Tokens. Input includes cached ones.", "provider", "model", "type");
const cost = counter("model_cost_usd", "What the replies of models with a known price cost.", "provider", "model");
const replySeconds = seconds("model_request", "Time to a model's whole reply.", SLOW_SECONDS, "provider", "model");
const calls = counter("tool_calls", "Tool calls that ended.", "tool", "status");
const callSeconds = seconds("tool_call", "Time that a tool ran.", [0.01, ...SLOW_SECONDS], "tool");
const checks = counter("checks", "Acceptance checks that ended.", "status");
const answerSeconds = seconds(
  "http_request",
  "Time to answer an HTTP request. Event streams are left out.",
  [0.005, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 5, 30],
  "route",
  "code",
);

// A rate needs a zero to start from.
for (const verdict of VERDICTS) finishes.inc({ verdict }, 0);

const [toolName, modelName] = [firstNames(), firstNames()];

function firstNames(): (name: string) => string {
  const seen = new Set<string>();
  return (name) => (seen.has(name) || (seen.size < MAX_NAMES && seen.add(name)) ? name : "other");
}

/** `run` is the state after the events. */
export function countEvents(run: RunState, events: JournalEvent[]): void {
  committed.inc(events.length);
  for (const event of events) {
    const fellBack = event.type === "model.failed" && event.recovery?.remedy === "fall_back";
    const agent = (fellBack ? run.model : modelOf(run))?.id;
    const exchange = exchangeIn(event, { agent, judge: run.judge?.id, summariser: run.summariser?.id });
    if (exchange) countExchange(exchange);
    else if (event.type === "run.finished") finishes.inc({ verdict: event.verdict });
    else if (event.type === "run.interrupted") interruptions.inc();
    else if (event.type === "check.finished") checks.inc({ status: event.result.status });
    else if (event.type === "call.finished") {
      // A name that no call has ever started under is the model's invention.
      const tool = Object.hasOwn(run.callCounts, event.tool) ? toolName(plainName(event.tool)) : "unknown";
      calls.inc({ tool, status: event.status });
      if (event.durationMs !== undefined) callSeconds.observe({ tool }, event.durationMs / 1000);
    }
  }
}

function countExchange({ model: id, failure, usage, durationMs }: Exchange): void {
  const { provider, model } = partsOf(id);
  const labels = { provider, model: modelName(model) };
  requests.inc({ ...labels, outcome: failure ?? "ok" });
  if (durationMs !== undefined) replySeconds.observe(labels, durationMs / 1000);
  if (!usage) return;
  // A counter throws at a negative step, and these figures are a provider's.
  tokens.inc({ ...labels, type: "input" }, Math.max(0, usage.inputTokens));
  tokens.inc({ ...labels, type: "output" }, Math.max(0, usage.outputTokens));
  if (usage.usd !== null) cost.inc(labels, Math.max(0, usage.usd));
}

export function countAnswer(route: string, code: number, ms: number): void {
  answerSeconds.observe({ route, code }, ms / 1000);
}
