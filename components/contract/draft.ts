import "@/components/api/no-eval";
import { z } from "zod";
import { keep, loadKept } from "@/components/ui/kept";

const draftSchema = z.object({ text: z.string(), idempotencyKey: z.string() });

/** A contract that is being written. Its key makes a second Start of the same text, after a lost answer, start nothing new. */
export type Draft = z.infer<typeof draftSchema>;

export function newDraft(text: string): Draft {
  // randomUUID is missing on plain HTTP, which is how a phone on the same network may reach Belay.
  return { text, idempotencyKey: crypto.getRandomValues(new Uint32Array(4)).join("-") };
}

function storageKey(from: string | null): string {
  return `belay-draft:${from ?? "new"}`;
}

export function loadDraft(from: string | null): Draft | undefined {
  return loadKept(storageKey(from), draftSchema);
}

export function keepDraft(from: string | null, draft: Draft | undefined): boolean {
  return keep(storageKey(from), draft);
}
