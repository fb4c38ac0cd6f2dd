import { keyOf } from "@/components/runs/filters";
import { REVIEW, VERDICT } from "@/components/ui/statuses";
import type { Verdict } from "@/server/run/records";

export const REVIEW_CHOICES = { none: { label: "Awaiting review" }, ...REVIEW };

export interface ReceiptFilters {
  text?: string | undefined;
  project?: string | undefined;
  verdict?: Verdict | undefined;
  review?: keyof typeof REVIEW_CHOICES | undefined;
  agent?: string | undefined;
  path?: string | undefined;
  /** Days, in the reader's time zone. */
  from?: string | undefined;
  to?: string | undefined;
}

export function receiptFiltersOf(query: Pick<URLSearchParams, "get">): ReceiptFilters {
  const given = (name: string): string | undefined => query.get(name)?.trim() || undefined;
  return {
    text: given("q"),
    project: given("project"),
    verdict: keyOf(VERDICT, query.get("verdict")),
    review: keyOf(REVIEW_CHOICES, query.get("review")),
    agent: given("agent"),
    path: given("path"),
    from: given("from"),
    to: given("to"),
  };
}
