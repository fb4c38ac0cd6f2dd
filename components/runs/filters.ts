import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { Verdict } from "@/server/run/records";
import type { RunStatus } from "@/server/run/summary";

export interface RunFilters {
  status?: RunStatus;
  verdict?: Verdict;
  awaitingReview?: boolean;
}

/** A value that means nothing is left out, and the controls then show that it is. */
export function filtersOf(query: Pick<URLSearchParams, "get">): RunFilters {
  return {
    status: keyOf(RUN_STATUS, query.get("status")),
    verdict: keyOf(VERDICT, query.get("verdict")),
    awaitingReview: query.get("review") === "awaiting" || undefined,
  };
}

export function keyOf<Key extends string>(known: Record<Key, unknown>, value: string | null): Key | undefined {
  return value !== null && Object.hasOwn(known, value) ? (value as Key) : undefined;
}
