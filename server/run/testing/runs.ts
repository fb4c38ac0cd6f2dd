import { parseContract } from "@/server/contract/parse";
import { fold } from "../fold";

export const SANDBOX = { driver: "bubblewrap", isolated: true };
export const REVIEWER = { kind: "person", id: "usr_1", name: "Reviewer" };
export const USAGE = {
  inputTokens: 10,
  outputTokens: 2,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  estimated: false,
  usd: 1,
};

export function factsOf(fields = {}) {
  const parsed = parseContract(JSON.stringify({ objective: "Fix it.", ...fields }));
  if (!parsed.ok) throw new Error(parsed.problems[0].message);
  return {
    name: "fix",
    contract: parsed.contract,
    author: REVIEWER,
    base: { kind: "empty", source: null, subfolder: null, ref: null, commit: null, tree: "base", packs: [], notes: [] },
    model: { id: "anthropic/test", scripted: false, priced: true },
    hidden: [],
    harness: "test",
  };
}

/** The state after more events, each `elapsedMs` after the one before. */
export function after(run, events, elapsedMs = 0) {
  return events.reduce((state, event) => {
    const seq = (state?.head.seq ?? 0) + 1;
    const at = new Date((state ? Date.parse(state.head.at) : 0) + elapsedMs).toISOString();
    return fold(state, { ...event, v: 1, seq, at, prev: `h${seq - 1}`, hash: `h${seq}` });
  }, run);
}

export function createdRun(fields) {
  return after(undefined, [
    {
      type: "run.created",
      runId: "run_1",
      organisationId: "org_default",
      projectId: "prj_default",
      contractVersion: 1,
      contractDigest: "d",
      ...factsOf(fields),
    },
  ]);
}

/** A run that is about to take its first turn. */
export function startedRun(fields) {
  return after(createdRun(fields), [
    { type: "workspace.prepared", sandbox: SANDBOX },
    { type: "attempt.started", attempt: 1 },
  ]);
}

export function replied(turn, parts, ending = "complete") {
  return { type: "model.replied", turn, durationMs: 1, reply: { parts, ending, usage: USAGE } };
}

export function outcomeWith(exitCode, output = "") {
  return { exitCode, signal: null, timedOut: false, durationMs: 1, output, outputBytes: output.length };
}

export function verification(run, statuses, violations = []) {
  const result = (name, status) => ({
    name,
    stage: "unit",
    run: name,
    status,
    reason: status,
    outcome: outcomeWith(0),
  });
  return [
    { type: "verification.started", attempt: run.attempt, tree: run.tree, sandbox: SANDBOX },
    ...Object.entries(statuses).map(([name, status]) => ({ type: "check.finished", result: result(name, status) })),
    { type: "verification.finished", violations, judgeEdits: [] },
  ];
}

export function changedTo(tree) {
  return { type: "workspace.changed", checkpoint: { tree, packs: [] }, changes: [], total: 1, unapproved: [] };
}
