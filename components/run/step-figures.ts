import { formatDuration, formatUsd } from "@/server/receipt/figures";
import { writtenCalls } from "@/server/run/calls";
import type { JournalEvent } from "@/server/run/events";
import type { Decision } from "@/server/run/rights";
import type { Usage } from "@/server/run/values";
import { eventsOf, type Entry } from "./story";

export const DECIDED: Record<Decision["outcome"], string> = { allow: "Allowed by", ask: "Held by", deny: "Refused by" };

/** One request to a model that a step came from, or made. */
export interface Metering {
  /** Such as "Turn 4". */
  name: string;
  usage: Usage;
  durationMs?: number | undefined;
}

export function meteringsOf({ events }: Entry): Metering[] {
  return events.flatMap((event): Metering[] => {
    switch (event.type) {
      case "model.replied": {
        const { length } = writtenCalls(event.reply);
        const name = `Turn ${event.turn}${length > 1 ? `, for all its ${length} calls` : ""}`;
        return [{ name, usage: event.reply.usage, durationMs: event.durationMs }];
      }
      case "judge.replied":
        return [{ name: "The judge", usage: event.reply.usage, durationMs: event.durationMs }];
      case "proxy.replied":
        return [{ name: "The agent's request", usage: event.reply.usage, durationMs: event.durationMs }];
      case "context.compacted":
        return event.usage ? [{ name: "The summary", usage: event.usage }] : [];
      default:
        return [];
    }
  });
}

export function describeUse({ name, usage, durationMs }: Metering): string {
  const { inputTokens, cacheReadTokens, outputTokens, estimated, usd } = usage;
  const cached = cacheReadTokens > 0 ? ` (${cacheReadTokens.toLocaleString("en")} cached)` : "";
  const tokens = `${inputTokens.toLocaleString("en")} tokens in${cached}, ${outputTokens.toLocaleString("en")} out`;
  const time = durationMs === undefined ? "" : ` · ${formatDuration(durationMs)}`;
  return `${name}: ${tokens}${estimated ? " (estimated)" : ""} · ${formatUsd(usd)}${time}`;
}

export function decisionOf({ events }: Entry): Decision | undefined {
  return events
    .map((event) => ("decision" in event ? event.decision : undefined))
    .findLast((each) => typeof each === "object");
}

/** How long the step worked, and how long it waited for people. Either may be unknown. */
export function timesOf(entry: Entry): { tookMs: number | undefined; waitedMs: number | undefined } {
  const { kind, events } = entry;
  const between = (from: JournalEvent | undefined, to: JournalEvent | undefined): number | undefined =>
    from && to && from !== to ? Date.parse(to.at) - Date.parse(from.at) : undefined;
  const answered = events.findLast(({ type }) => type === "approval.answered" || type === "approval.expired");
  const waitedMs = between(eventsOf(entry, "approval.requested")[0], answered);
  const measured = eventsOf(entry, "call.finished")[0]?.durationMs;
  const spanned = kind === "call" || waitedMs !== undefined ? undefined : between(events[0], events.at(-1));
  return { tookMs: measured ?? spanned, waitedMs };
}
