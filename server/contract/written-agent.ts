import { z } from "zod";
import { ACP_PRESETS, DEFAULT_IDLE_MINUTES, DIGEST, type Agent } from "./agent";
import { conflict, count, duration, flag, optional, text } from "./fields";
import { readModel } from "./names";
import { scalar } from "./scalar";

const fields = z.strictObject({
  model: optional(
    scalar(readModel),
    "`anthropic/NAME`, `openai/NAME`, `google/NAME`, `compatible/NAME` or `replay/FILE`. Default: the operator's `BELAY_MODEL`, or an outside agent's own choice.",
  ),
  fallback: optional(
    scalar(readModel),
    "The model that [takes over](recovery.md#the-fallback-model) when `model` stays unavailable or rate limited.",
  ),
  context_tokens: optional(
    count,
    "The agent's window in tokens. Belay [compacts](context.md#compaction) a request that is above 80 % of it. Default: the model's window.",
  ),
  summariser: optional(
    scalar((written) => (written.toLowerCase() === DIGEST ? DIGEST : readModel(written))),
    "The model that [summarises](context.md#the-summariser) older turns, or `digest` for a list of their calls and no model. Default: the agent's model.",
  ),
  acp: optional(
    text,
    `An [agent](agents.md) that speaks the Agent Client Protocol: ${ACP_PRESETS.map((name) => `\`${name}\``).join(", ")}, or a command line.`,
  ),
  command: optional(
    text,
    "A [program](agents.md#any-program) to run as the agent. It gets the brief on standard input.",
  ),
  remote: optional(flag, "An [agent elsewhere](remote.md) does the work through Belay's MCP endpoint."),
  idle_timeout: optional(
    duration,
    `How long an outside agent may show no sign of life before the run stops. Default: ${DEFAULT_IDLE_MINUTES}m.`,
  ),
});
export type WrittenAgent = z.output<typeof fields>;

export const writtenAgentSchema = fields.superRefine((agent, context) => {
  const [kind, second] = (["acp", "command", "remote"] as const).filter((key) => agent[key]);
  if (second) return conflict(context, second, `a run has one agent. Keep either "${kind}" or "${second}".`);
  if (agent.summariser?.startsWith("replay/")) {
    conflict(context, "summariser", `a replay file cannot summarise. Name a model, or write "${DIGEST}".`);
  }
  if (!kind) {
    if (agent.idle_timeout === undefined) return;
    return conflict(context, "idle_timeout", 'this is for "acp", "command" and "remote" agents. Remove it.');
  }
  for (const key of ["fallback", "context_tokens", "summariser"] as const) {
    if (agent[key] !== undefined) conflict(context, key, `with "${kind}", the agent sees to this itself. Remove it.`);
  }
  if (kind === "remote" && agent.model !== undefined) {
    conflict(context, "model", "a remote agent brings its own model. Remove it.");
  } else if (agent.model?.startsWith("replay/")) {
    conflict(context, "model", `a replay file drives only the built-in agent. Remove it, or remove "${kind}".`);
  }
});

export function normaliseAgent(written: WrittenAgent = {}): Agent {
  const { model, fallback, summariser, acp, command, remote } = written;
  return {
    model,
    fallback,
    contextTokens: written.context_tokens,
    summariser,
    acp,
    command,
    remote: remote || undefined,
    idleMs: written.idle_timeout,
  };
}
