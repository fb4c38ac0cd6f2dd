import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { paragraphs } from "@/server/context/part";
import { faultsIn } from "@/server/context/parts/failure";
import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { gistOf } from "@/server/run/calls";
import type { JournalEvent } from "@/server/run/events";
import { unfinishedCall, type RunState } from "@/server/run/state";

const ACCOUNT_BYTES = 24_000;
const OUTPUT_BYTES = { ok: 300, failed: 1200 };
const LINE_CHARACTERS = 300;

/**
 * What happened in a run, for the reflector. Agents will read what comes of it, so it tells no more of a hidden check
 * than the run's agent was told.
 */
export async function accountOf(journal: Journal, runId: string): Promise<{ run: RunState; account: string }> {
  const steps: string[] = [];
  let last: RunState | undefined;
  for await (const { event, run } of historyOf(journal, runId)) {
    const step = last && stepOf(event, last, run);
    if (step) steps.push(step);
    last = run;
  }
  if (!last) throw new Error(`${runId} has no journal.`);
  const { contract, outcomes, review } = last;
  const { verdict, stop } = outcomes.at(-1) ?? {};
  const said = [review?.reason, ...(review?.comments ?? []).map(({ text }) => text)].filter(Boolean).join("\n");
  const account = paragraphs([
    `Objective: ${boundText(contract.objective, OUTPUT_BYTES.failed)}`,
    boundText(steps.join("\n\n"), ACCOUNT_BYTES),
    `The run ended ${verdict}.${stop ? ` ${stop.detail}` : ""}`,
    review ? `Its review: ${review.decision}. ${boundText(said, 4 * OUTPUT_BYTES.failed)}` : "",
  ]);
  return { run: last, account };
}

export function stepOf(event: JournalEvent, before: RunState, after: RunState): string | undefined {
  switch (event.type) {
    case "call.finished": {
      const { tool, status, output, shown, callId } = event;
      const gist = oneLine(gistOf(tool, unfinishedCall(before, callId)?.args), LINE_CHARACTERS);
      return `${oneLine(tool, 80)} ${gist}: ${status}\n${boundText(shown ?? output, OUTPUT_BYTES[status === "ok" ? "ok" : "failed"])}`;
    }
    case "message.sent":
      return `A person said: ${boundText(event.text, OUTPUT_BYTES.failed)}`;
    case "agent.claimed":
      return `The agent said that it was done: ${boundText(event.summary, OUTPUT_BYTES.failed)}`;
    case "verification.finished": {
      const verification = after.verifications.at(-1);
      const faults = verification ? faultsIn(verification) : [];
      return paragraphs([
        faults.length > 0 ? "Verification failed." : "Verification found no fault.",
        ...faults.map((fault) => boundText(fault, 2 * OUTPUT_BYTES.failed)),
      ]);
    }
    default:
      return undefined;
  }
}
