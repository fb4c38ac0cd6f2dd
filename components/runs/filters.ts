import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { Verdict } from "@/server/run/records";
import type { RunStatus } from "@/server/run/summary";

/** No run is ever paused, so a filter for that would find nothing. */
const { paused: _paused, ...STATUS_CHOICES } = RUN_STATUS;
export { STATUS_CHOICES };

export interface RunFilters {
  status?: RunStatus;
  verdict?: Verdict;
  awaitingReview?: boolean;
}

/** A value that means nothing is left out, and the controls then show that it is. */
export function filtersOf(query: Pick<URLSearchParams, "get">): RunFilters {
  return {
    status: keyOf(STATUS_CHOICES, query.get("status")),
    verdict: keyOf(VERDICT, query.get("verdict")),
    awaitingReview: query.get("review") === "awaiting" || undefined,
  };
}

function keyOf<Key extends string>(known: Record<Key, unknown>, value: string | null): Key | undefined {
  return value !== null && Object.hasOwn(known, value) ? (value as Key) : undefined;
}
