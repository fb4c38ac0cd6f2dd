import type { EventOf, JournalEvent } from "@/server/run/events";
import { exchangeIn, plainName, type Exchange, type ModelIds } from "../exchanges";
import { agentSpan, bounded, chatSpan, toolSpan, type Attributes, type Named } from "./attributes";
import { spanIdOf, traceIdOf } from "./ids";

interface OpenSpan extends Named {
  id: string;
  parentId: string | undefined;
  startMs: number;
}

export interface Span extends OpenSpan {
  traceId: string;
  endMs: number;
}

/** All that the rest of a journal needs of its beginning. It is stored as JSON between exports. */
export interface TraceState {
  runId: string;
  traceId: string;
  agent: Named;
  models: ModelIds & { fallback?: string | undefined };
  /** By what their last event will name: `run`, `attempt`, `call ID` and so on. */
  open: Record<string, OpenSpan>;
  /** Of the last lease, and when it began. */
  epoch: number;
  leasedMs: number;
  lastMs: number;
}

/** They live in one worker's process, so a new lease shows that they were cut short. */
const ENDS_WITH_ITS_LEASE = /^(setup|verify|check|request .*)$/;

/** Turns the next events of a run into the spans that they end. It is pure: the same journal gives the same spans. */
export function spansOf(
  before: TraceState | undefined,
  events: JournalEvent[],
  withContent: boolean,
): { state: TraceState | undefined; spans: Span[] } {
  const [first] = events;
  const state = before ? structuredClone(before) : first?.type === "run.created" ? stateAt(first) : undefined;
  if (!state) return { state, spans: [] };
  const tracer = new Tracer(state, withContent);
  for (const event of events) tracer.take(event);
  return { state, spans: tracer.ended };
}

function stateAt(created: EventOf<"run.created">): TraceState {
  const { runId, parent, model, fallback, judge, summariser } = created;
  const agent = agentSpan(created);
  const startMs = Date.parse(created.at);
  return {
    runId,
    traceId: traceIdOf(parent?.rootId ?? runId),
    agent,
    models: { agent: model?.id, fallback: fallback?.id, judge: judge?.id, summariser: summariser?.id },
    open: { run: { ...agent, id: spanIdOf(runId, 1), parentId: parent && spanIdOf(parent.runId, 1), startMs } },
    epoch: 0,
    leasedMs: startMs,
    lastMs: startMs,
  };
}

class Tracer {
  readonly ended: Span[] = [];
  #seq = 0;
  #nowMs = 0;

  constructor(
    private readonly state: TraceState,
    private readonly withContent: boolean,
  ) {}

  take(event: JournalEvent): void {
    this.#seq = event.seq;
    this.#nowMs = Date.parse(event.at);
    const exchange = exchangeIn(event, this.state.models);
    if (exchange) this.#chat(event, exchange);
    else this.#step(event);
    this.state.lastMs = this.#nowMs;
  }

  #step(event: JournalEvent): void {
    const { state } = this;
    switch (event.type) {
      case "run.leased":
        this.#endAll((key) => ENDS_WITH_ITS_LEASE.test(key), { "error.type": "interrupted" }, state.lastMs);
        state.epoch = event.epoch;
        state.leasedMs = this.#nowMs;
        return;
      case "run.interrupted":
        this.#begin("interruption", { name: "interruption", attributes: {} });
        return this.#end("interruption", { "error.type": "interrupted" });
      case "workspace.preparing":
        return this.#begin("setup", { name: "prepare_workspace", attributes: {} });
      case "workspace.prepared":
        return this.#end("setup", {
          "belay.sandbox.driver": event.sandbox.driver,
          "error.type": event.setup && event.setup.exitCode !== 0 ? "setup_failed" : undefined,
        });
      case "attempt.started":
        this.#end("attempt");
        return this.#begin("attempt", { name: "attempt", attributes: { "belay.attempt": event.attempt } }, "run");
      case "proxy.requested":
        return this.#begin(
          `request ${event.requestId}`,
          chatSpan(state.runId, { by: "outside_agent", model: event.model }, false),
        );
      case "call.started":
        return this.#begin(`call ${event.callId}`, withDecision(toolSpan(event), event));
      case "agent.acted":
        return this.#begin(`call ${event.call.id}`, toolSpan({ tool: event.call.name, callId: event.call.id }));
      case "call.finished":
        return this.#callFinished(event);
      case "approval.requested": {
        const { id, kind, tool, risk } = event.request;
        const attributes = { "belay.approval.id": id, "belay.approval.kind": kind, "belay.tool.risk": risk };
        return this.#begin(`approval ${id}`, { name: `await_approval ${plainName(tool)}`, attributes });
      }
      case "approval.answered":
        return this.#end(`approval ${event.approvalId}`, { "belay.approval.decision": event.answer.decision });
      case "approval.expired":
        return this.#end(`approval ${event.approvalId}`, { "belay.approval.decision": "expired" });
      case "verification.started":
        return this.#begin("verify", { name: "verify", attributes: { "belay.attempt": event.attempt } });
      case "check.started":
        return this.#begin("check", { name: "check", attributes: {} }, "verify");
      case "check.finished": {
        const { name, run, stage, status } = event.result;
        return this.#end("check", {
          // A check that was given no name is called by its command.
          "belay.check.name": this.withContent || !run.includes(name.replace(/…$/, "")) ? bounded(name) : undefined,
          "belay.check.stage": stage,
          "belay.check.status": status,
          "error.type": status === "failed" ? "check_failed" : undefined,
        });
      }
      case "verification.finished":
        return this.#end("verify", { "belay.violations": event.violations.length });
      case "run.finished":
        return this.#finish(event);
    }
  }

  #chat(event: JournalEvent, exchange: Exchange): void {
    const { runId, models, open, lastMs } = this.state;
    const key = `request ${"requestId" in event ? event.requestId : ""}`;
    const chat = chatSpan(runId, exchange, this.withContent);
    const startMs = exchange.durationMs === undefined ? lastMs : this.#nowMs - exchange.durationMs;
    if (!open[key]) this.#begin(key, chat, exchange.by === "judge" ? "verify" : "attempt", startMs);
    this.#end(key, { ...chat.attributes, "error.type": exchange.failure });
    if (event.type === "model.failed" && event.recovery?.remedy === "fall_back") models.agent = models.fallback;
  }

  #callFinished(event: EventOf<"call.finished">): void {
    const { callId, status, output, durationMs = 0 } = event;
    const key = `call ${callId}`;
    // One that was refused or denied never started.
    if (!this.state.open[key])
      this.#begin(key, withDecision(toolSpan(event), event), "attempt", this.#nowMs - durationMs);
    this.#end(key, {
      "gen_ai.tool.call.result": this.withContent ? bounded(output) : undefined,
      "error.type": status === "ok" ? undefined : status === "error" ? "tool_error" : status,
    });
  }

  #finish({ verdict, stop }: EventOf<"run.finished">): void {
    this.#endAll((key) => key !== "run" && key !== "attempt", { "belay.cut_short": true });
    this.#end("attempt");
    // A run that was reopened has sent its first span. Its new verdict gets one under that.
    if (!this.state.open.run) this.#begin("run", this.state.agent, "run", this.state.leasedMs);
    const hasFailed = verdict === "failed" || (verdict === "stopped" && stop?.reason !== "cancelled");
    this.#end("run", {
      "belay.verdict": verdict,
      "belay.stop_reason": stop?.reason,
      "error.type": hasFailed ? (stop?.reason ?? verdict) : undefined,
    });
  }

  /** A step that begins again, as after a crash, ends its earlier try. */
  #begin(key: string, named: Named, under: string = "attempt", startMs: number = this.#nowMs): void {
    const { runId, open, epoch, lastMs } = this.state;
    this.#end(key, { "error.type": "interrupted" }, lastMs);
    const parentId = (open[under] ?? open.attempt ?? open.run)?.id ?? spanIdOf(runId, 1);
    const attributes = { ...named.attributes, "belay.event.seq": this.#seq, "belay.lease.epoch": epoch };
    open[key] = { name: named.name, attributes, id: spanIdOf(runId, this.#seq), parentId, startMs };
  }

  #end(key: string, more: Attributes = {}, endMs: number = this.#nowMs): void {
    const { runId, traceId, open } = this.state;
    const span = open[key];
    if (!span) return;
    delete open[key];
    const given = Object.entries({ ...span.attributes, ...more, "belay.run.id": runId });
    const attributes = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    // The clocks of two workers may differ.
    this.ended.push({ ...span, attributes, traceId, endMs: Math.max(endMs, span.startMs) });
  }

  #endAll(matches: (key: string) => boolean, more: Attributes, endMs?: number): void {
    for (const key of Object.keys(this.state.open).filter(matches)) this.#end(key, more, endMs);
  }
}

function withDecision({ name, attributes }: Named, { decision }: EventOf<"call.started" | "call.finished">): Named {
  return {
    name,
    attributes: { ...attributes, "belay.policy.outcome": decision?.outcome, "belay.tool.risk": decision?.risk },
  };
}
