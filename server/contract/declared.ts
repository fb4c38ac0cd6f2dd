import { z } from "zod";
import { STAGES } from "./stages";

/** A check that states what must be true, where a command check states what to run. */
export const declaredCheckSchema = z.object({ name: z.string(), stage: z.enum(STAGES), timeoutMs: z.number() });
export type DeclaredCheck = z.infer<typeof declaredCheckSchema>;

/** What it asks for, in one line, for the agent and the receipt. */
export function describeDeclared(check: DeclaredCheck): string {
  return check.name;
}
