import type { JournalEvent } from "@/server/run/events";
import type { ModelFailure, ModelReply, Usage } from "@/server/run/values";

/** One request to a model, whoever made it. */
export interface Exchange {
  by: "agent" | "judge" | "summariser" | "outside_agent";
  /** As a contract names it, such as `anthropic/MODEL`. */
  model: string;
  durationMs?: number;
  usage?: Usage;
  reply?: ModelReply;
  failure?: ModelFailure["kind"];
}

export interface ModelIds {
  /** The one that the agent is on. */
  agent?: string | undefined;
  judge?: string | undefined;
  summariser?: string | undefined;
}

/** The request whose end the event records, if it does. */
export function exchangeIn(event: JournalEvent, models: ModelIds): Exchange | undefined {
  const { agent = "unknown", judge = "unknown", summariser = agent } = models;
  const replied = ({ reply, durationMs }: { reply: ModelReply; durationMs: number }): Partial<Exchange> => ({
    reply,
    durationMs,
    usage: reply.usage,
  });
  switch (event.type) {
    case "model.replied":
      return { by: "agent", model: agent, ...replied(event) };
    case "model.failed":
      return { by: "agent", model: agent, failure: event.failure.kind };
    case "judge.replied":
      return { by: "judge", model: judge, ...replied(event) };
    case "context.compacted":
      return event.usage && { by: "summariser", model: summariser, usage: event.usage };
    case "proxy.replied":
      return { by: "outside_agent", model: event.model, ...replied(event) };
    case "proxy.failed":
      return { by: "outside_agent", model: event.model, failure: event.failure.kind };
    default:
      return undefined;
  }
}

/** A model's provider, by OpenTelemetry's name for it, and its own name. A replay's name is a path, and is left out. */
export function partsOf(modelId: string): { provider: string; model: string } {
  const [provider = "", ...name] = modelId.replace(/ \(.*\)$/, "").split("/");
  return {
    provider: provider === "google" ? "gcp.gemini" : plainName(provider),
    model: provider === "replay" ? provider : plainName(name.join("/")),
  };
}

/** An agent can put any text where a name belongs, and text must not leave with a trace or a metric. */
export function plainName(name: string): string {
  return /^[\w.:@/-]{1,100}$/.test(name) ? name : "unknown";
}
