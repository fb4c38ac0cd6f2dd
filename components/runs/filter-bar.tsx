import { clsx } from "clsx";
import { Check, ChevronDown } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { Status } from "@/components/ui/badge";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { RunFilters } from "./filters";

function look(active: unknown): string {
  return clsx(
    "h-9 rounded-md border px-2.5 text-sm sm:h-8",
    active ? "border-accent/40 bg-accent-soft text-accent" : "border-line-strong bg-panel hover:bg-wash",
  );
}

function setFilter(name: string, value: string): void {
  const url = new URL(location.href);
  if (value === "") url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.pushState(null, "", url);
}

export function FilterBar({ status, verdict, awaitingReview }: RunFilters): ReactNode {
  return (
    <div className="mb-3 flex flex-wrap items-center gap-2">
      <Choice name="status" label="Status" value={status} options={RUN_STATUS} />
      <Choice name="verdict" label="Verdict" value={verdict} options={VERDICT} />
      <button
        type="button"
        aria-pressed={Boolean(awaitingReview)}
        onClick={() => setFilter("review", awaitingReview ? "" : "awaiting")}
        className={clsx("flex items-center gap-1.5", look(awaitingReview))}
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

function Choice({
  name,
  label,
  value,
  options,
}: {
  name: string;
  label: string;
  value: string | undefined;
  options: Record<string, Status>;
}): ReactNode {
  return (
    <span className="relative flex items-center">
      <select
        aria-label={label}
        value={value ?? ""}
        onChange={(event) => setFilter(name, event.target.value)}
        className={clsx("cursor-pointer appearance-none pr-7", look(value))}
      >
        <option value="">Any {name}</option>
        {Object.entries(options).map(([key, option]) => (
          <option key={key} value={key}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 size-3.5 text-muted" />
    </span>
  );
}
