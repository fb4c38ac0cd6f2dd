import { z } from "zod";

/** The most that one model request can cost. It is in the journal before the request is sent. */
export const reservationSchema = z.object({
  usd: z.number(),
  model: z.string(),
  /** The bound on the input, and the part of it that is the prompt, the tools and the brief. */
  inputTokens: z.number(),
  preambleTokens: z.number(),
  /** The request's output limit. */
  outputTokens: z.number(),
});
export type Reservation = z.infer<typeof reservationSchema>;

/** A project's cap that has no room for the next request. */
export const metCapSchema = z.object({
  project: z.string(),
  period: z.enum(["daily", "monthly"]),
  usd: z.number(),
  until: z.string(),
  /** Only other runs' open reservations fill it, so there may be room in a moment. */
  brief: z.boolean(),
});
export type MetCap = z.infer<typeof metCapSchema>;
