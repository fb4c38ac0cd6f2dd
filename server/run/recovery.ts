import { z } from "zod";

const FAILURE_CLASSES = [
  "unavailable",
  "rate_limit",
  "context_too_long",
  "model_error",
  "invalid_arguments",
  "missing_context",
  "permission_denied",
  "tool_error",
  "failed_check",
  "contradiction",
  "repeating",
] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

/** What went wrong, and what Belay did about it. */
const recoverySchema = z.object({
  class: z.enum(FAILURE_CLASSES),
  remedy: z.enum([
    "back_off",
    "fall_back",
    "compact",
    "repair",
    "fetch",
    "safe_path",
    "hand_over",
    "ask_person",
    "warn",
    "stop",
  ]),
});
export type Recovery = z.infer<typeof recoverySchema>;
export type Remedy = Recovery["remedy"];

/** Something that differs between a failure and its retry. */
const conditionSchema = z.object({
  condition: z.enum(["time", "model", "context", "arguments", "files", "answer"]),
  detail: z.string(),
});
export type Condition = z.infer<typeof conditionSchema>;

/** Fields of the events that can be a failure or a retry. A retry with an empty `changed` changed nothing. */
export const recoveryFields = { recovery: recoverySchema.optional(), changed: z.array(conditionSchema).optional() };
export interface RecoveryFields {
  recovery?: Recovery | undefined;
  changed?: Condition[] | undefined;
}

const CLASSES: Record<FailureClass, { words: string; remedy: Remedy }> = {
  unavailable: { words: "Timeout or outage", remedy: "back_off" },
  rate_limit: { words: "Rate limit", remedy: "back_off" },
  context_too_long: { words: "Context too long", remedy: "compact" },
  model_error: { words: "Model error", remedy: "stop" },
  invalid_arguments: { words: "Invalid arguments", remedy: "repair" },
  missing_context: { words: "Missing context", remedy: "fetch" },
  permission_denied: { words: "Permission denied", remedy: "safe_path" },
  tool_error: { words: "Tool error", remedy: "hand_over" },
  failed_check: { words: "Failed check", remedy: "hand_over" },
  contradiction: { words: "Contradictory requirements", remedy: "ask_person" },
  repeating: { words: "Repeating", remedy: "warn" },
};

const REMEDIES: Record<Remedy, string> = {
  back_off: "wait, then ask again",
  fall_back: "go on with the fallback model",
  compact: "compact it, then ask again",
  repair: "the agent is told how to repair the call",
  fetch: "the agent is shown what is nearest",
  safe_path: "the agent is told what it can still do",
  hand_over: "the agent gets the failure",
  ask_person: "a person decides",
  warn: "the agent is warned once",
  stop: "the run stops",
};

/** The class with its first remedy, or with the one that follows when that has not helped. */
export function recoveryOf(failure: FailureClass, remedy: Remedy = CLASSES[failure].remedy): Recovery {
  return { class: failure, remedy };
}

/** For the trace, in the order of time: a call's `changed` led up to it, and any other event's lies ahead. */
export function describeRecovery({ type, recovery, changed }: RecoveryFields & { type?: string }): string[] {
  const conditions = changed?.map(({ condition, detail }) => `${condition} (${detail})`).join(", ");
  const retry = changed && (conditions ? `Changed for the retry: ${conditions}` : "Retried with nothing changed");
  // A tool's plain error has no remedy but its own words.
  const isNamed = recovery && recovery.class !== "tool_error";
  const remedy = isNamed ? `${CLASSES[recovery.class].words}: ${REMEDIES[recovery.remedy]}` : undefined;
  return (type === "call.finished" ? [retry, remedy] : [remedy, retry]).filter((line) => line !== undefined);
}
