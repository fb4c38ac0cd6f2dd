import "@/components/api/no-eval";
import { z } from "zod";
import { keep, loadKept } from "@/components/ui/kept";

const draftSchema = z.object({
  text: z.string(),
  /** The saved version that it was edited from. */
  basedOn: z.number().optional(),
});
export type Draft = z.infer<typeof draftSchema>;

/** `from` says what the text began as. */
export function draftKey(project: string | undefined, from: string = "new"): string {
  return `belay-workflow:${project}:${from}`;
}

export function loadDraft(key: string): Draft | undefined {
  return loadKept(key, draftSchema);
}

export function keepDraft(key: string, draft: Draft | undefined): boolean {
  return keep(key, draft) || draft === undefined;
}
