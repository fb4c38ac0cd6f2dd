import { setQuery } from "@/components/ui/query";
import type { JournalEvent } from "@/server/run/events";
import { seqOf, type Entry } from "./story";

/** An event that a person linked to shows in its step, unless they were reading raw events. */
export function eventPath(runId: string, seq: number, isRaw = false): string {
  return `/runs/${runId}?${isRaw ? "show=events&" : ""}event=${seq}`;
}

/** A page on plain HTTP has no clipboard, so the link goes into the address bar too. Says where it is. */
export async function copyLink(runId: string, entry: Entry): Promise<string> {
  setQuery({ event: seqOf(entry) }, "replace");
  try {
    await navigator.clipboard.writeText(location.origin + eventPath(runId, seqOf(entry), entry.kind === "raw"));
    return "The link is copied.";
  } catch {
    return "The link is in the address bar.";
  }
}

export function changesFiles({ type }: JournalEvent): boolean {
  return type === "workspace.changed";
}

/** What the step changed, or if nothing, all that the run had changed by then. */
export function diffPath(runId: string, { events }: Entry): string {
  const [first, last] = [events.find(changesFiles), events.findLast(changesFiles)];
  const range = first && last ? `at=${last.seq}&since=${first.seq - 1}` : `at=${events.at(-1)?.seq}`;
  return `/runs/${runId}?tab=changes&${range}`;
}
