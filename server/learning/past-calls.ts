import type { Args } from "@/server/contract/tools";
import { validateCall } from "@/server/gateway/registry";
import { ruledCall } from "@/server/gateway/ruled-call";
import type { Journal } from "@/server/journal/journal";
import { EVENTS_PER_PAGE, readEvents } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import type { RuledCall, RuledRun } from "@/server/policy/call";
import { isSubagent } from "@/server/run/children";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { Decision } from "@/server/run/rights";
import { editOf, type Approval, type OpenCall, type RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";

const MAX_EVENTS = 50_000;

/** A call that policy ruled on, with all that policy knew then. */
export interface PastCall {
  runId: string;
  runName: string;
  seq: number;
  at: string;
  run: RuledRun;
  call: RuledCall;
  decision: Decision;
  approval?: Approval | undefined;
  /** For a claim: each changed path, and whether something other than a file tool changed it. */
  changed?: Map<string, boolean> | undefined;
}

export interface Past {
  runs: number;
  calls: PastCall[];
  /** There are older runs or later events that were not read. */
  partial: boolean;
}

/** The calls of the latest runs, newest run first. */
export async function readPast(
  { journal, settings }: { journal: Journal; settings: Settings },
  where: { organisationId: string; projectId?: string },
  limit: number,
): Promise<Past> {
  const select = { id: true, headSeq: true };
  const rows = await journal.database.prisma.run.findMany({
    where: { ...where, evalId: null },
    select,
    orderBy: { number: "desc" },
    take: limit + 1,
  });
  const past: Past = { runs: 0, calls: [], partial: rows.length > limit };
  let eventsLeft = MAX_EVENTS;
  for (const { id, headSeq } of rows.slice(0, limit)) {
    if (eventsLeft <= 0) break;
    past.calls = past.calls.concat(await callsOf(journal, settings, id, eventsLeft));
    past.runs++;
    eventsLeft -= headSeq;
  }
  return { ...past, partial: past.partial || eventsLeft <= 0 };
}

async function callsOf(journal: Journal, settings: Settings, runId: string, maxEvents: number): Promise<PastCall[]> {
  // By approval, so that a call that was held and then started counts once, as it was last ruled on.
  const calls = new Map<string, PastCall>();
  const changed = new Map<string, boolean>();
  let run: RunState | undefined;
  for (let more = true; more;) {
    const events = await readEvents(journal, runId, run?.head ?? { seq: 0 });
    for (const event of events) {
      if (run && event.type === "workspace.changed") {
        const written = ["write_file", "edit_file"].includes(run.openCalls.find(({ started }) => started)?.name ?? "");
        for (const path of pathsOf(event.changes)) changed.set(path, changed.get(path) || !written);
      }
      if (event.type === "agent.claimed") changed.clear();
      const ruled = run && ruledIn(run, event);
      const call = run && ruled && (await asRuled(run, settings, ruled.open, ruled.decision));
      if (run && ruled && call) {
        const { contract, policy, callCounts, untrustedTools, harnessVersion } = run;
        const effects = run.effects.filter(({ id }) => id !== ruled.open.effectId);
        calls.set(ruled.key, {
          runId,
          runName: run.name,
          seq: event.seq,
          at: event.at,
          run: {
            contract,
            policy,
            callCounts,
            untrustedTools,
            harnessVersion,
            effects: ruled.open.effectId ? effects : run.effects,
          },
          call,
          decision: ruled.decision,
          changed: call.tool === "finish" && !isSubagent(run) ? new Map(changed) : undefined,
        });
      }
      run = fold(run, event);
    }
    more = events.length === EVENTS_PER_PAGE && (run?.head.seq ?? 0) < maxEvents;
  }
  const approvals = new Map(run?.approvals.map((approval) => [approval.request.id, approval]));
  const kept = run?.finished && new Set(pathsOf(run.finished.changes));
  return [...calls].map(([key, past]) => {
    // A path that was put back is in no diff.
    const isFinal = past.changed && kept && past.decision.outcome !== "deny";
    const final = isFinal ? new Map([...(past.changed ?? [])].filter(([path]) => kept.has(path))) : past.changed;
    return { ...past, changed: final, approval: approvals.get(key) };
  });
}

function ruledIn(run: RunState, event: JournalEvent): { key: string; open: OpenCall; decision: Decision } | undefined {
  if (event.type !== "approval.requested" && event.type !== "call.started" && event.type !== "call.finished") return;
  const isRequest = event.type === "approval.requested";
  const open = run.openCalls.find(({ id }) => id === (isRequest ? event.request.callId : event.callId));
  if (!event.decision || !open || open.started) return undefined;
  return { key: isRequest ? event.request.id : (open.approvalId ?? String(event.seq)), open, decision: event.decision };
}

async function asRuled(
  run: RunState,
  settings: Settings,
  open: OpenCall,
  { path }: Decision,
): Promise<RuledCall | undefined> {
  const args = editOf(run, open)?.args ?? open.args;
  const outside = run.tools.find(({ name }) => name === open.name);
  if (outside) return ruledCall(run, settings, outside, args as Args);
  const valid = await validateCall(run, settings, { name: open.name, args });
  return valid.ok
    ? ruledCall(run, settings, valid.tool, { ...valid.args, ...(path !== undefined && { path }) })
    : undefined;
}
