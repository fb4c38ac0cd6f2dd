import { z } from "zod";
import { event } from "./event";
import { modelFailureSchema, modelReplySchema } from "./values";

const request = { requestId: z.string(), model: z.string() };

/** An outside agent's requests to its model. No prompt is kept, since each repeats the whole conversation. */
export const proxyEvents = [
  /** Committed before the request is sent. */
  event("proxy.requested", {
    ...request,
    /** The most that it can cost. 0 when the price is unknown. */
    reservedUsd: z.number(),
    /** The output limit that Belay put in the request, because the agent's own would not fit the budget. */
    loweredTo: z.number().optional(),
  }),
  event("proxy.replied", {
    ...request,
    /** The agent makes its calls itself. */
    reply: modelReplySchema,
    /** A ChatGPT plan paid, and the usage is at the price of the API. */
    onPlan: z.boolean().optional(),
    durationMs: z.number(),
    /** Why the reply has no end. */
    broken: z.string().optional(),
    /** The provider may have billed more than the usage says, so the rest of the reservation is possibly spent. */
    mayCostMore: z.boolean().optional(),
  }),
  event("proxy.failed", { ...request, failure: modelFailureSchema, mayBeBilled: z.boolean() }),
  /** Belay did not send a request. Each reason is recorded once in a run. */
  event("proxy.refused", { reason: z.string() }),
] as const;
