import type { Compacted } from "./context-events";
import type { EventOf, JournalEvent } from "./events";
import { withLastTurn } from "./fold-calls";
import { notOvertaken, withoutStale } from "./memory";
import type { ContextState, RunState } from "./state";
import { droppedCount, withCompaction, withoutBoundReasoning, withRecentImages } from "./turns";
import { pathsOf, type Change } from "./values";

const MAX_CHANGES_KEPT = 200;
/** No tokeniser makes more than one token of a byte, and a count below the least is not one of the whole request. */
const TOKENS_PER_BYTE = { believed: 1 / 8, least: 1 / 4, most: 1 };

const NO_CONVERSATION = {
  briefedAs: undefined,
  briefRoom: undefined,
  summary: undefined,
  failed: undefined,
  reads: [],
};
export const NO_CONTEXT: ContextState = {
  ...NO_CONVERSATION,
  outputs: [],
  pastTurns: [],
  failedSummaries: 0,
  changes: [],
  hasMoreChanges: false,
};

/** The part of the fold that follows what the built-in agent is shown. `run` has the other parts' changes already. */
export function changesByContext(before: RunState, run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { context } = run;
  switch (event.type) {
    case "model.replied":
      return noting(run, {
        briefedAs: context.briefedAs ?? before,
        toolNames: event.request?.tools ?? context.toolNames,
        tokensPerByte: countedRate(event) ?? context.tokensPerByte,
      });
    case "model.failed":
      if (event.compaction) return withCompaction(run, event.compaction);
      if (event.recovery?.remedy !== "fall_back") return undefined;
      return noting(run, {
        briefedAs: undefined,
        briefRoom: undefined,
        tokensPerByte: undefined,
        refusedTokens: undefined,
      });
    case "context.compacted":
      return compacted(run, event);
    case "tools.offered":
      // The prefix changes anyway, so the brief is stated afresh.
      return { ...noting(run, { briefedAs: undefined }), turns: withoutBoundReasoning(run, run.turns) };
    case "call.started": {
      const path = event.tool === "read_file" && run.turns.length > 0 ? event.decision?.path : undefined;
      if (path === undefined || path.startsWith("/")) return undefined;
      return noting(run, { reads: [...context.reads, { path, turn: run.turn, callId: event.callId }] });
    }
    case "call.finished":
      return finished(before, run, event);
    case "workspace.changed":
      return changed(run, event);
    case "memory.recorded":
    case "child.reported": {
      const memories = notOvertaken(run.memories.slice(before.memories.length), run.briefing.memories);
      return { briefing: { ...run.briefing, memories } };
    }
    case "attempt.started":
      return noting(run, { ...NO_CONVERSATION, pastTurns: [...context.pastTurns, ...before.turns] });
    case "subagent.started":
    case "subagent.finished":
      return noting(run, NO_CONVERSATION);
    default:
      return undefined;
  }
}

function noting({ context }: RunState, change: Partial<ContextState>): Partial<RunState> {
  return { context: { ...context, ...change } };
}

function countedRate({ request, reply: { usage } }: EventOf<"model.replied">): number | undefined {
  const rate = request && !usage.estimated ? usage.inputTokens / request.bytes : 0;
  const { believed, least, most } = TOKENS_PER_BYTE;
  return rate < believed ? undefined : Math.min(most, Math.max(least, rate));
}

export function compacted(
  run: RunState,
  { compaction, summary, warning }: Compacted,
): Pick<RunState, "turns" | "context"> {
  const { turns, context } = withCompaction(run, compaction);
  if (warning) return { turns, context: { ...context, failedSummaries: context.failedSummaries + 1 } };
  const upTo = turns[droppedCount(turns) - 1]?.number;
  return { turns, context: summary && upTo !== undefined ? { ...context, summary: { ...summary, upTo } } : context };
}

function finished(before: RunState, run: RunState, event: EventOf<"call.finished">): Partial<RunState> | undefined {
  const { kept, images, status } = event;
  let { failed, outputs } = run.context;
  if (kept && !outputs.some(({ blob }) => blob === kept.blob)) outputs = [...outputs, kept];
  if (status === "error" || failed?.result.tool === event.tool) {
    const args = before.openCalls.find(({ id }) => id === event.callId)?.args;
    if (status === "error") failed = { turn: run.turn, args, result: event };
    else if (status === "ok" && JSON.stringify(args) === JSON.stringify(failed?.args)) failed = undefined;
  }
  if (failed === run.context.failed && outputs === run.context.outputs && !images) return undefined;
  return { ...noting(run, { failed, outputs }), turns: images ? withRecentImages(run) : run.turns };
}

/** An outdated read stays in view until the next compaction, for the prefix's sake, and the agent is told of it now. */
function changed(run: RunState, { changes, total }: EventOf<"workspace.changed">): Partial<RunState> {
  const { context } = run;
  const isPartial = total > changes.length;
  const paths = new Set(pathsOf(changes));
  const outdated = new Set(context.reads.filter((read) => !read.isOutdated && (isPartial || paths.has(read.path))));
  const all = netChanges(context.changes, changes);
  const told = [...outdated].map(({ path }) => path);
  return {
    ...noting(run, {
      reads: context.reads.map((read) => (outdated.has(read) ? { ...read, isOutdated: true } : read)),
      changes: all.slice(-MAX_CHANGES_KEPT),
      hasMoreChanges: context.hasMoreChanges || isPartial || all.length > MAX_CHANGES_KEPT,
    }),
    briefing: withoutStale(run.briefing, run.memories, isPartial ? "unknown" : [...paths]),
    ...(told.length > 0 && {
      turns: withLastTurn(run, ({ outdates = [] }) => ({ outdates: [...new Set([...outdates, ...told])] })),
    }),
  };
}

/** What became of each path since the run began, with the latest last. A rename is a deletion and an addition. */
function netChanges(known: Change[], more: Change[]): Change[] {
  const steps = more.flatMap(({ path, change, from }): Change[] =>
    from === undefined
      ? [{ path, change }]
      : [
          { path: from, change: "deleted" },
          { path, change: "added" },
        ],
  );
  return steps.reduce((net, { path, change }) => {
    const earlier = net.find((each) => each.path === path)?.change;
    const others = earlier ? net.filter((each) => each.path !== path) : net;
    if (earlier === "added") return change === "deleted" ? others : [...others, { path, change: earlier }];
    return [...others, { path, change: earlier && change === "added" ? "modified" : change }];
  }, known);
}
