import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import type { Journal } from "@/server/journal/journal";
import { EVENTS_PER_PAGE, readEvents } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import { subjectOf, textOf } from "@/server/run/calls";
import { taskOf } from "@/server/run/children";
import type { Effect } from "@/server/run/effects";
import type { JournalEvent } from "@/server/run/events";
import type { CheckResult } from "@/server/run/evidence";
import { fold } from "@/server/run/fold";
import type { Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { Change } from "@/server/run/values";
import { verdictOf } from "@/server/run/verdict";
import { withSnapshots } from "./snapshots";

const MAX_LISTED = 50;
const WORDS_BYTES = 8000;
const SUBJECT_CHARACTERS = 200;

/** At most `MAX_LISTED` of `total`. */
export interface Excerpt<Item> {
  items: Item[];
  total: number;
}

export interface UntrustedRead {
  tool: string;
  from: string;
  /** The call's URL, query or the like. */
  subject: string;
}

export interface ApprovalEvidence {
  /** What the agent wrote in the reply that made the call. Nothing checks it. */
  agentSaid: string | null;
  /** The task of the subagent that made the call. */
  subagentTask: string | null;
  changed: Excerpt<Change>;
  verification: {
    attempt: number;
    verdict: Verdict;
    /** False when files have changed since. */
    current: boolean;
    checks: Pick<CheckResult, "name" | "status" | "reason">[];
  } | null;
  /** Those that were sent, latest first. */
  effects: Excerpt<Pick<Effect, "id" | "tool" | "args" | "state">>;
  /** Latest first. */
  untrusted: Excerpt<UntrustedRead>;
}

/** What the run has done up to now, or, for an approval that is closed, up to its answer. */
export async function evidenceFor(
  settings: Settings,
  journal: Journal,
  { id, runId }: { id: string; runId: string },
): Promise<{ run: RunState; evidence: ApprovalEvidence }> {
  let run: RunState | undefined;
  let asking: RunState | undefined;
  const reads = new Map<string, UntrustedRead>();
  for await (const event of eventsOf(journal, runId)) {
    if ("approvalId" in event && event.approvalId === id) break;
    if (event.type === "approval.requested" && event.request.id === id) asking = run;
    if (event.type === "call.finished" && event.untrusted !== undefined) {
      const args = run?.openCalls.find((call) => call.id === event.callId)?.args;
      const from = run?.tools.find(({ name }) => name === event.untrusted)?.action ?? event.untrusted;
      const read = { tool: event.tool, from, subject: oneLine(subjectOf(args), SUBJECT_CHARACTERS) };
      reads.set(JSON.stringify(read), read);
    }
    run = fold(run, event);
  }
  if (!run || !asking) throw new Error(`The journal of ${runId} does not ask for ${id}.`);

  // Belay's own question comes from no call.
  const reply = asking.openCalls.length > 0 ? asking.turns.at(-1)?.reply : undefined;
  const sent = run.effects.filter(({ sends }) => sends > 0);
  const evidence = {
    agentSaid: (reply && boundText(textOf(reply).trim(), WORDS_BYTES)) || null,
    subagentTask: taskOf(asking) ?? null,
    changed: excerpt(await changesOf(settings, journal, run)),
    verification: lastVerification(run),
    effects: excerpt(
      sent.toReversed().map((each) => ({ id: each.id, tool: each.tool, args: each.args, state: each.state })),
    ),
    untrusted: excerpt([...reads.values()].toReversed()),
  };
  return { run, evidence };
}

async function* eventsOf(journal: Journal, runId: string): AsyncGenerator<JournalEvent> {
  for (let last: JournalEvent | undefined; ;) {
    const events = await readEvents(journal, runId, last ?? { seq: 0 });
    yield* events;
    if (events.length < EVENTS_PER_PAGE) return;
    last = events.at(-1);
  }
}

async function changesOf(settings: Settings, journal: Journal, run: RunState): Promise<Change[]> {
  if (run.tree === run.base.tree) return [];
  return withSnapshots(settings, journal, run, (store) => store.changes(run.base.tree, run.tree));
}

function lastVerification({ verifications, contract, tree }: RunState): ApprovalEvidence["verification"] {
  const last = verifications.at(-1);
  if (!last) return null;
  const checks = last.checks.map(({ name, status, reason }) => ({ name, status, reason }));
  return { attempt: last.attempt, verdict: verdictOf(contract, last), current: last.tree === tree, checks };
}

function excerpt<Item>(all: Item[]): Excerpt<Item> {
  return { items: all.slice(0, MAX_LISTED), total: all.length };
}
