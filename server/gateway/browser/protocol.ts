import { z } from "zod";

export const ACTIONS = ["navigate", "dom", "console", "screenshot", "click", "type"] as const;

export interface Request {
  action: (typeof ACTIONS)[number];
  timeoutMs: number;
  url?: string | undefined;
  selector?: string | undefined;
  text?: string | undefined;
  submit?: boolean | undefined;
  fullPage?: boolean | undefined;
  viewport?: { width: number; height: number } | undefined;
}

/** It comes from inside the sandbox, so it is parsed like any other input. */
export const answerSchema = z.object({
  status: z.enum(["ok", "failed", "hung", "crashed"]),
  text: z.string(),
  /** In base64. */
  image: z.string().optional(),
  unreadErrors: z.number().int().optional(),
});
export type Answer = z.infer<typeof answerSchema>;
