import { isTable } from "@/server/base/tables";
import { inspectBrief, inspectRequest } from "@/server/context/inspect";
import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { belayVersion } from "@/server/machine/version";
import type { JournalEvent } from "@/server/run/events";
import { kindOf, outsideNameOf } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { modelOf } from "@/server/run/turns";
import type { ModelReply, ToolCall } from "@/server/run/values";

// The Agent Trajectory Interchange Format, which Harbor defines. Its readers refuse unknown keys outside `extra`.

type Extra = Record<string, unknown>;

export interface AtifStep {
  step_id: number;
  timestamp: string;
  source: "system" | "user" | "agent";
  message: string;
  model_name?: string | undefined;
  reasoning_content?: string | undefined;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Extra }[] | undefined;
  observation?: {
    results: {
      source_call_id?: string;
      content?: string;
      subagent_trajectory_ref?: { trajectory_id: string }[];
      extra?: Extra;
    }[];
  };
  metrics?: { prompt_tokens: number; completion_tokens: number; cached_tokens: number; cost_usd?: number | undefined };
  extra?: Extra;
}

/** One run. Those of its children are embedded beside it. */
export interface AtifRun {
  schema_version: "ATIF-v1.7";
  session_id: string;
  trajectory_id: string;
  agent: { name: string; version: string; model_name?: string | undefined; extra: Extra };
  steps: AtifStep[];
  notes?: string | undefined;
  final_metrics: {
    total_prompt_tokens: number;
    total_completion_tokens: number;
    total_cached_tokens: number;
    total_cost_usd?: number | undefined;
    total_steps: number;
  };
  extra: Extra;
}

export interface Atif extends AtifRun {
  /** Each may have `subagent_trajectories` of its own. */
  subagent_trajectories?: AtifRun[] | undefined;
}

const OUTSIDE_NOTE =
  "This agent builds its own context. The steps hold the brief that Belay gave it, its model's replies where they passed Belay's proxy, its output, and the calls that Belay saw. A call may show both in a reply and by itself.";

/** A run's journal as a trajectory. The journal has no secrets in it, so neither has this. */
export async function atifOf(journal: Journal, runId: string): Promise<Atif> {
  const steps = new Steps();
  let last: RunState | undefined;
  for await (const { event, run } of historyOf(journal, runId)) {
    steps.take(event, last ?? run, run);
    last = run;
  }
  const run = last!;
  const children: Atif[] = [];
  for (const child of run.family.children) if (child.started) children.push(await atifOf(journal, child.runId));
  const all = steps.all.length > 0 ? steps.all : [objectiveOf(run)];
  const cached = [
    ...all.map(({ metrics }) => metrics?.cached_tokens ?? 0),
    ...children.map((child) => child.final_metrics.total_cached_tokens),
  ];
  const outcome = run.outcomes.at(-1);
  return {
    schema_version: "ATIF-v1.7",
    session_id: run.parent?.rootId ?? runId,
    trajectory_id: runId,
    agent: {
      name: outsideNameOf(run) ?? "belay",
      version: belayVersion(),
      model_name: run.model?.id,
      extra: { harness: run.harness },
    },
    steps: all,
    notes: outsideNameOf(run) && OUTSIDE_NOTE,
    final_metrics: {
      total_prompt_tokens: run.cost.inputTokens,
      total_completion_tokens: run.cost.outputTokens,
      total_cached_tokens: cached.reduce((total, tokens) => total + tokens, 0),
      total_cost_usd: run.cost.usd ?? undefined,
      total_steps: all.length,
    },
    extra: { name: run.name, verdict: outcome?.verdict ?? null, stop_reason: outcome?.stop?.reason ?? null },
    subagent_trajectories: children.length > 0 ? children : undefined,
  };
}

function objectiveOf({ createdAt, contract }: RunState): AtifStep {
  return { step_id: 1, timestamp: createdAt, source: "user", message: contract.objective };
}

class Steps {
  readonly all: AtifStep[] = [];
  /** The latest step that made each call. */
  readonly #callers = new Map<string, AtifStep>();
  #isBriefed = false;

  take(event: JournalEvent, before: RunState, run: RunState): void {
    const add = (source: AtifStep["source"], message: string, more: Partial<AtifStep> = {}): AtifStep => {
      const step = { step_id: this.all.length + 1, timestamp: event.at, source, message, ...more };
      this.all.push(step);
      for (const call of step.tool_calls ?? []) this.#callers.set(call.tool_call_id, step);
      return step;
    };
    // Each attempt is a new conversation.
    const brief = (parts: { name: string; group: string; text: string }[]): void => {
      const system = parts.find(({ name }) => name === "system");
      if (system) add("system", system.text);
      const texts = parts.filter(({ group }) => group === "brief").map(({ text }) => text);
      add("user", texts.join("\n\n"), { extra: { attempt: run.attempt } });
      this.#isBriefed = true;
    };

    switch (event.type) {
      case "run.created":
        if (!kindOf(run) || run.contest) add("user", run.contract.objective);
        return;
      case "attempt.started":
        this.#isBriefed = false;
        if (kindOf(run) !== "built_in") brief(inspectBrief(run).parts);
        return;
      case "model.replied":
        if (!this.#isBriefed) brief(inspectRequest(before, [], undefined).parts);
        return void add("agent", textIn(event.reply, "text"), replyFields(event.reply, modelOf(before)?.id));
      case "proxy.replied":
        return void add("agent", textIn(event.reply, "text"), replyFields(event.reply, event.model));
      case "agent.said": {
        const isThought = event.channel === "thought";
        const more = { reasoning_content: isThought ? event.text : undefined, extra: { channel: event.channel } };
        return void add("agent", isThought ? "" : event.text, more);
      }
      case "agent.called":
      case "agent.acted":
        return void add("agent", "", { tool_calls: [callOf(event.call)] });
      case "call.finished": {
        const caller = this.#callers.get(event.callId);
        const childId = before.openCalls.find(({ id }) => id === event.callId)?.childId;
        const result = {
          ...(caller && { source_call_id: event.callId }),
          content: [event.shown ?? event.output, ...(event.notes ?? [])].join("\n\n"),
          ...(childId && { subagent_trajectory_ref: [{ trajectory_id: childId }] }),
          extra: { status: event.status },
        };
        return void ((caller ?? add("system", event.tool)).observation ??= { results: [] }).results.push(result);
      }
      case "child.started": {
        const child = run.family.children.find(({ runId }) => runId === event.childId);
        const results = [{ subagent_trajectory_ref: [{ trajectory_id: event.childId }] }];
        if (child && !child.callId)
          add("system", `Belay started the ${child.role} ${child.label}.`, { observation: { results } });
        return;
      }
      case "message.sent":
      case "agent.prompted":
        return void add("user", event.text);
      case "context.compacted":
        return void add("system", "Belay compacted the context.");
      case "verification.finished": {
        const checks = run.verifications.at(-1)?.checks ?? [];
        const results = checks.map(({ name, status }) => ({ content: `${name}: ${status}` }));
        return void add("system", `Belay verified attempt ${run.attempt}.`, { observation: { results } });
      }
      default:
    }
  }
}

function replyFields(reply: ModelReply, model: string | undefined): Partial<AtifStep> {
  const { inputTokens, outputTokens, cacheReadTokens, usd } = reply.usage;
  const calls = reply.parts.filter((part) => part.type === "call").map(callOf);
  return {
    model_name: model,
    reasoning_content: textIn(reply, "reasoning") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
    metrics: {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      cached_tokens: cacheReadTokens,
      cost_usd: usd ?? undefined,
    },
  };
}

function textIn({ parts }: ModelReply, type: "text" | "reasoning"): string {
  return parts.flatMap((part) => (part.type === type ? part.text : [])).join("\n");
}

/** ATIF takes only an object as arguments, and a model may have sent anything. */
function callOf({ id, name, args }: ToolCall): NonNullable<AtifStep["tool_calls"]>[number] {
  return {
    tool_call_id: id,
    function_name: name,
    arguments: isTable(args) ? args : args === undefined ? {} : { malformed: args },
  };
}
