import { countIn } from "@/components/ui/query";
import type { JournalEvent } from "@/server/run/events";
import { JOB_TOOL } from "@/server/run/jobs";
import { isProblem } from "./problems";
import { MAX_QUERY_CHARACTERS, patternOf, textHolding } from "./search";
import type { Chapter, Entry } from "./story";

function having(...beginnings: string[]): (entry: Entry) => boolean {
  const fits = ({ type }: JournalEvent): boolean => beginnings.some((beginning) => type.startsWith(beginning));
  return ({ events }) => events.some(fits);
}

const isJob = having("job.");
const isClaim = having("agent.claimed");

export function hasProblem({ events }: Entry): boolean {
  return events.some(isProblem);
}

export const SHOWS = {
  problems: { label: "Problems", keeps: hasProblem },
  changes: { label: "File changes", keeps: having("workspace.changed") },
  commands: {
    label: "Commands",
    keeps: (entry) => (entry.kind === "call" && ["run_command", JOB_TOOL].includes(entry.call.name)) || isJob(entry),
  },
  checks: { label: "Verifications", keeps: having("verification.", "red.") },
  effects: { label: "Effects", keeps: having("effect.") },
  people: {
    label: "People",
    keeps: having("approval.", "message.", "review.", "budget.raised", "run.paused", "run.resumed", "run.cancelled"),
  },
  words: { label: "The agent's words", keeps: (entry) => ["words", "speech"].includes(entry.kind) || isClaim(entry) },
  events: { label: "Every raw event", keeps: () => true },
} satisfies Record<string, { label: string; keeps(entry: Entry): boolean }>;

export interface TraceFilters {
  q: string;
  show: keyof typeof SHOWS | undefined;
  attempt: number | undefined;
}

export function filtersIn(query: Pick<URLSearchParams, "get">): TraceFilters {
  const show = query.get("show") ?? "";
  return {
    q: (query.get("q") ?? "").trim().slice(0, MAX_QUERY_CHARACTERS),
    show: Object.hasOwn(SHOWS, show) ? (show as keyof typeof SHOWS) : undefined,
    attempt: countIn(query, "attempt"),
  };
}

export type Row = Chapter | Entry;

/** Gives the rows that pass the filters, each chapter above its entries. It judges an entry again only once it has grown. */
export function sieveOf({ q, show, attempt }: TraceFilters): (chapters: Chapter[]) => Row[] {
  const pattern = q === "" ? undefined : patternOf(q);
  const judged = new Map<Entry, { size: number; passes: boolean }>();
  const passes = (entry: Entry): boolean => {
    if (!pattern && (!show || show === "events")) return true;
    const known = judged.get(entry);
    if (known?.size === entry.events.length) return known.passes;
    const isKept = (!show || SHOWS[show].keeps(entry)) && (!pattern || textHolding(entry, pattern) !== undefined);
    judged.set(entry, { size: entry.events.length, passes: isKept });
    return isKept;
  };
  return (chapters) => {
    const rows: Row[] = [];
    for (const chapter of chapters) {
      if (attempt !== undefined && chapter.attempt !== attempt) continue;
      const start = rows.push(chapter);
      for (const entry of show === "events" ? chapter.raw : chapter.entries) if (passes(entry)) rows.push(entry);
      // An attempt that has just begun keeps its heading.
      if (rows.length === start && (pattern || show)) rows.pop();
    }
    return rows;
  };
}
