import { boundText } from "@/server/base/bounded-text";
import { textOf } from "@/server/run/calls";
import type { JournalEvent } from "@/server/run/events";
import { detailsOf } from "@/server/run/evidence";
import { nameOf } from "./rules/finding";
import { plain } from "./signature";
import type { Trace, TracedCall } from "./trace";

const ACCOUNT_CHARACTERS = 24_000;
/** How a run ended says more than how it began. */
const SHARE_OF_THE_START = 1 / 3;
const BYTES = { short: 300, long: 1200 };

/** A run as a labeller reads it, one event a line. `shown` are the only events that it can cite. */
export function accountOf({ events, calls }: Trace): { text: string; shown: Set<number> } {
  const bySeq = new Map(calls.map((call) => [call.seq, call]));
  const lines = events.flatMap((event) => {
    const words = wordsOf(event, bySeq.get(event.seq));
    // On one line, so that no output can pass for an event.
    return words ? [{ seq: event.seq, text: `[${event.seq}] ${plain(words, 3 * BYTES.long)}` }] : [];
  });
  const start = within(lines, ACCOUNT_CHARACTERS * SHARE_OF_THE_START);
  const end = within(
    lines.slice(start.length).toReversed(),
    ACCOUNT_CHARACTERS * (1 - SHARE_OF_THE_START),
  ).toReversed();
  const left = lines.length - start.length - end.length;
  const kept = [...start, ...(left > 0 ? [{ text: `(${left} events are left out.)` }] : []), ...end];
  return { text: kept.map(({ text }) => text).join("\n"), shown: new Set([...start, ...end].map(({ seq }) => seq)) };
}

function within<Line extends { text: string }>(lines: Line[], room: number): Line[] {
  let used = 0;
  return lines.filter(({ text }) => (used += text.length + 1) <= room);
}

/** A label may reach an agent through a lesson, so this tells no more of a hidden check than the run's agent was told. */
function wordsOf(event: JournalEvent, call: TracedCall | undefined): string | undefined {
  const short = (text: string): string => boundText(text, BYTES.short);
  const long = (text: string): string => boundText(text, BYTES.long);
  switch (event.type) {
    case "run.created": {
      const { objective, acceptance, constraints, scope } = event.contract;
      const clauses = [...acceptance.sentences, ...constraints.sentences, ...scope.sentences].join(" ");
      return `The objective: ${long(objective)}${clauses && ` The contract also says: ${long(clauses)}`}`;
    }
    case "attempt.started":
      return `Attempt ${event.attempt} began, with a new conversation.`;
    case "model.replied":
      return textOf(event.reply).trim() && `The agent wrote: ${short(textOf(event.reply))}`;
    case "agent.said":
      return `The agent wrote: ${short(event.text)}`;
    case "call.finished":
      return call && `${nameOf(call)}: ${call.status}. ${(call.status === "ok" ? short : long)(call.output)}`;
    case "workspace.changed":
      return `Files changed: ${short(event.changes.map(({ path, change }) => `${path} (${change})`).join(", "))}`;
    case "context.compacted":
      return `The context was compacted, and ${event.compaction.dropped} turns were left out.`;
    case "model.failed":
      return `The model failed: ${short(event.failure.message)}`;
    case "message.sent":
      return `A person said: ${long(event.text)}`;
    case "agent.claimed":
      return `The agent said that it was done: ${long(event.summary)}`;
    case "check.finished": {
      const { name, status, hidden, reason = "", outcome } = event.result;
      if (hidden || status === "passed") return `The ${hidden ? "hidden " : ""}check "${name}": ${status}.`;
      return `The check "${name}": ${status}. ${long([reason, ...detailsOf(event.result), outcome?.output].join(" "))}`;
    }
    case "verification.finished":
      return short(event.violations.map(({ path, clause }) => `${path} breaks the clause "${clause}".`).join(" "));
    case "sentence.ruled":
      return `Ruled on "${short(event.ruling.sentence)}": ${event.ruling.decision}. ${short(event.ruling.reason)}`;
    case "run.finished":
      return `The run ended ${event.verdict}. ${event.stop?.detail ?? ""}`;
    case "review.recorded":
    case "review.audited":
      return `A person's review: ${event.decision}. ${long(event.reason ?? "")}`;
    case "delivery.moved":
      return event.move.kind === "reverted" ? "The merged result was reverted." : undefined;
    default:
      return undefined;
  }
}
