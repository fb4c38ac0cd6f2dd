import { clsx } from "clsx";
import { Check } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Choice, filterLook } from "@/components/ui/choice";
import { setQuery } from "@/components/ui/query";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { RunFilters } from "./filters";

export function FilterBar({ status, verdict, awaitingReview }: RunFilters): ReactNode {
  return (
    <div className="mb-3 flex flex-wrap items-center gap-2">
      <Choice
        label="Status"
        any="Any status"
        onChange={(value) => setQuery({ status: value })}
        value={status}
        options={RUN_STATUS}
      />
      <Choice
        label="Verdict"
        any="Any verdict"
        onChange={(value) => setQuery({ verdict: value })}
        value={verdict}
        options={VERDICT}
      />
      <button
        type="button"
        aria-pressed={Boolean(awaitingReview)}
        onClick={() => setQuery({ review: awaitingReview ? undefined : "awaiting" })}
        className={clsx("flex items-center gap-1.5", filterLook(awaitingReview))}
      >
        {awaitingReview && <Check className="size-3.5" />} Awaiting review
      </button>
      {(status || verdict || awaitingReview) && (
        <Link href="/runs" className="px-1 py-1.5 text-sm text-muted hover:text-ink">
          Clear
        </Link>
      )}
    </div>
  );
}
