import { z } from "zod";
import { event } from "./event";
import { actorSchema, stopSchema } from "./records";
import { toolCallSchema } from "./values";

/** What an ACP, command or remote agent does. Its calls then pass the gateway like any other. */
export const outsideEvents = [
  event("agent.started", {
    program: z.string(),
    /** The agent's own name for its conversation. */
    session: z.string().optional(),
    /** It goes on with the conversation of an earlier process. */
    resumed: z.boolean().optional(),
  }),
  /** Someone made a token for the remote agent. */
  event("agent.invited", { by: actorSchema }),
  event("agent.said", { channel: z.enum(["message", "thought", "stdout", "stderr"]), text: z.string() }),
  event("agent.called", { call: toolCallSchema }),
  event("agent.failed", { stop: stopSchema }),
] as const;
