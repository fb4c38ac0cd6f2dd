import { BelayError } from "@/server/base/errors";
import { inspectBrief, inspectRequest, type Contents } from "@/server/context/inspect";
import { sum } from "@/server/context/opening";
import { toolsThatFit } from "@/server/context/small-window";
import { descriptionOf, offeredTo } from "@/server/gateway/registry";
import { pagesOfEvents } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import { describeCompaction } from "@/server/run/context-events";
import type { JournalEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { Inspection } from "@/server/run/inspection";
import { kindOf } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { modelOf } from "@/server/run/turns";
import type { Context } from "./trpc";

/** A turn, with the state from which its request or its agent's brief was compiled. */
interface Moment {
  turn: number;
  run: RunState;
  event: JournalEvent;
  compactions: Inspection["compactions"];
}

/** Of the last turn, when none is named. */
export async function contextView(context: Context, runId: string, turn: number | undefined): Promise<Inspection> {
  let found: Moment | undefined;
  let lastTurn = 0;
  for await (const moment of momentsOf(pagesOfEvents(context.journal, runId))) {
    lastTurn = moment.turn;
    // A turn that was asked again ends with the request that was answered.
    if (turn === undefined || moment.turn === turn) found = moment;
  }
  if (!found) {
    const known =
      lastTurn > 0
        ? `has no turn ${turn}. Its last is turn ${lastTurn}.`
        : "has taken no turn, so it has no context to show.";
    throw new BelayError("not_found", `${runId} ${known}`);
  }

  const { run, event, compactions } = found;
  const agent = kindOf(run) ?? "built_in";
  const contents = agent === "built_in" ? requestAt(found, context.settings) : inspectBrief(run);
  const model = event.type === "proxy.replied" ? { id: event.model, scripted: false } : modelOf(run);
  const usage = "reply" in event && !model?.scripted && !event.reply.usage.estimated ? event.reply.usage : undefined;
  return {
    runId,
    agent,
    model: model ? { id: model.id, scripted: model.scripted } : null,
    attempt: run.attempt,
    turn: found.turn,
    lastTurn,
    tokens: sum(contents.parts.map(({ tokens }) => tokens)),
    counted: usage
      ? {
          inputTokens: usage.inputTokens,
          cacheReadTokens: usage.cacheReadTokens,
          cacheWriteTokens: usage.cacheWriteTokens,
        }
      : null,
    compactions,
    ...contents,
  };
}

async function* momentsOf(pages: AsyncIterable<JournalEvent[]>): AsyncGenerator<Moment> {
  let run: RunState | undefined;
  let briefed: RunState | undefined;
  let compactions: Moment["compactions"] = [];
  for await (const page of pages) {
    for (const event of page) {
      const before = run;
      run = fold(before, event);
      const kind = kindOf(run);
      if (!before || !kind) continue;
      if (kind !== "built_in") {
        const isBriefing = event.type === (kind === "remote" ? "attempt.started" : "agent.started");
        if (isBriefing) briefed = run;
        const isTurn = run.turn > before.turn || event.type === "proxy.replied";
        if (briefed && (isTurn || (isBriefing && run.turn === 0)))
          yield { turn: run.turn, run: briefed, event, compactions };
      } else if (event.type === "context.compacted") {
        compactions = [...compactions, { text: describeCompaction(event), warning: event.warning?.message }];
      } else if (event.type === "model.failed") {
        yield { turn: run.turn + 1, run: before, event, compactions };
        const text = `The provider refused the request as too long, so it was compacted ${event.changed?.[0]?.detail}`;
        if (event.compaction) compactions = [...compactions, { text }];
      } else if (event.type === "model.replied") {
        yield { turn: event.turn, run: before, event, compactions };
        compactions = [];
      }
    }
  }
}

function requestAt({ run, event }: Moment, settings: Settings): Contents {
  const reply = event.type === "model.replied" ? event : undefined;
  // The worker's settings decided what was offered, and they need not be this server's.
  const names = reply?.request && (reply.request.tools ?? run.context.toolNames);
  const tools = names?.flatMap((name) => descriptionOf(run, name) ?? []);
  return inspectRequest(run, tools ?? toolsThatFit(run, offeredTo(run, settings)), reply);
}
