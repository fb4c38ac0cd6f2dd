import { agentKindOf } from "@/server/contract/agent";
import type { EventOf } from "@/server/run/events";
import type { ModelReply, ReplyPart } from "@/server/run/values";
import { partsOf, plainName, type Exchange } from "../exchanges";

// The gen_ai names are those of OpenTelemetry's semantic conventions for generative AI. The rest are Belay's own.

export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

export interface Named {
  name: string;
  attributes: Attributes;
}

const MAX_CONTENT_CHARACTERS = 8000;

/** A name that the contract lacks is made from its objective, which is prompt text, so only its own is used. */
export function agentSpan(created: EventOf<"run.created">): Named {
  const { runId, organisationId, projectId, contract, contractVersion, harness, parent, fork } = created;
  const model = created.model && partsOf(created.model.id);
  return {
    name: contract.name ? `invoke_agent ${contract.name}` : "invoke_agent",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": contract.name,
      "gen_ai.agent.version": harness,
      "gen_ai.conversation.id": runId,
      "gen_ai.provider.name": model?.provider ?? "belay",
      "gen_ai.request.model": model?.model,
      "belay.organisation.id": organisationId,
      "belay.project.id": projectId,
      "belay.contract.version": contractVersion,
      "belay.agent.kind":
        created.attested || created.rollback || created.workflow ? "none" : agentKindOf(contract.agent),
      "belay.run.role": parent?.role,
      "belay.run.fork_of": fork?.of,
    },
  };
}

export function chatSpan(runId: string, { by, model: id, usage, reply }: Exchange, withContent: boolean): Named {
  const { provider, model } = partsOf(id);
  const output = reply &&
    withContent && [{ role: "assistant", parts: reply.parts.map(partOf), finish_reason: finishReasonOf(reply) }];
  return {
    name: `chat ${model}`,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.conversation.id": runId,
      "gen_ai.provider.name": provider,
      "gen_ai.request.model": model,
      "gen_ai.response.finish_reasons": reply && [finishReasonOf(reply)],
      "gen_ai.usage.input_tokens": usage?.inputTokens,
      "gen_ai.usage.output_tokens": usage?.outputTokens,
      "gen_ai.usage.cache_read.input_tokens": usage?.cacheReadTokens,
      "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWriteTokens,
      "gen_ai.output.messages": output ? JSON.stringify(output) : undefined,
      "belay.asked_by": by,
      "belay.cost.usd": usage?.usd ?? undefined,
      "belay.usage.estimated": usage?.estimated || undefined,
    },
  };
}

export function toolSpan({ tool, callId }: { tool: string; callId: string }): Named {
  return {
    name: `execute_tool ${plainName(tool)}`,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": plainName(tool),
      "gen_ai.tool.call.id": plainName(callId),
      "gen_ai.tool.type": "function",
    },
  };
}

export function bounded(text: string): string {
  const head = text.slice(0, MAX_CONTENT_CHARACTERS).replace(/\p{Cs}/gu, "\ufffd");
  return text.length > MAX_CONTENT_CHARACTERS ? `${head}…` : head;
}

function finishReasonOf({ ending, parts }: ModelReply): string {
  if (ending !== "complete") return ending === "cut_off" ? "length" : "content_filter";
  return parts.some(({ type }) => type === "call") ? "tool_call" : "stop";
}

function partOf(part: ReplyPart): object {
  if (part.type !== "call") return { type: part.type, content: bounded(part.text) };
  const json = JSON.stringify(part.args) ?? "null";
  const args = json.length > MAX_CONTENT_CHARACTERS ? bounded(json) : part.args;
  return { type: "tool_call", id: plainName(part.id), name: plainName(part.name), arguments: args };
}
