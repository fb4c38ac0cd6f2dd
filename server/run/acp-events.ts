import { z } from "zod";
import { event } from "./event";
import { toolCallSchema } from "./values";

/** What only an ACP agent's runs have. */
export const acpEvents = [
  /** A preset's packages, as `name@version`. */
  event("agent.installing", { program: z.string() }),
  /** What Belay told a process after its brief. */
  event("agent.prompted", { text: z.string() }),
  /** The agent may make the call with its own tool. `call.finished` follows when it reports the end. */
  event("call.granted", { callId: z.string(), writes: z.string().optional() }),
  /** A call that the agent has made without asking. `heldBy` is the rule that would have held or refused it. */
  event("agent.acted", { call: toolCallSchema, heldBy: z.string().optional() }),
] as const;
