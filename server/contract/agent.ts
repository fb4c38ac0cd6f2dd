import { z } from "zod";

export const ACP_PRESETS = ["claude-code", "codex", "opencode", "gemini"] as const;
export type AcpPreset = (typeof ACP_PRESETS)[number];

export const DEFAULT_IDLE_MINUTES = 10;

/** As `agent.summariser`: no model summarises, and a digest of calls stands for the older turns. */
export const DIGEST = "digest";

export const agentSchema = z.object({
  model: z.string().optional(),
  fallback: z.string().optional(),
  contextTokens: z.number().optional(),
  summariser: z.string().optional(),
  /** A preset's name, or a command line. */
  acp: z.string().optional(),
  command: z.string().optional(),
  remote: z.boolean().optional(),
  idleMs: z.number().optional(),
});
export type Agent = z.infer<typeof agentSchema>;

/** One of the agents that carry out a contract side by side. */
export const candidateSchema = z.object({ name: z.string(), agent: agentSchema });
export type Candidate = z.infer<typeof candidateSchema>;

export type AgentKind = "built_in" | "acp" | "command" | "remote";

export function agentKindOf({ acp, command, remote }: Agent): AgentKind {
  if (acp !== undefined) return "acp";
  if (command !== undefined) return "command";
  return remote ? "remote" : "built_in";
}

/** The model that summarises in place of the agent's own. */
export function summariserIdOf({ summariser }: Agent): string | undefined {
  return summariser === DIGEST ? undefined : summariser;
}

export function presetOf({ acp }: Agent): AcpPreset | undefined {
  return ACP_PRESETS.find((preset) => preset === acp?.toLowerCase());
}

/** A few words for an outside agent in lists. Undefined for the built-in one, which goes by its model. */
export function outsideAgentName(agent: Agent): string | undefined {
  const names = { built_in: undefined, acp: "ACP agent", command: "command agent", remote: "remote agent" };
  return presetOf(agent) ?? names[agentKindOf(agent)];
}

/** How long an outside agent may show no sign of life. */
export function idleLimitMs({ idleMs }: Agent): number {
  return idleMs ?? DEFAULT_IDLE_MINUTES * 60_000;
}
