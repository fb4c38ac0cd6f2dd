import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Choice, filterLook } from "@/components/ui/choice";
import { setQuery } from "@/components/ui/query";
import { DAY_MS } from "@/server/base/durations";
import { oneLine } from "@/server/base/visible";
import { DIMENSIONS, type Selection } from "./view";

const RANGES = [7, 90, 365];
const CUSTOM = "custom";
const NARROWED_BY_CLICK = ["contract", "agent", "model", "harness"] as const;

const daysBack = (days: number): string => new Date(Date.now() - (days - 1) * DAY_MS).toISOString().slice(0, 10);

export function SelectionBar({ selection, children }: { selection: Selection; children?: ReactNode }): ReactNode {
  const projects = useQuery(useTRPC().projects.list.queryOptions()).data?.items ?? [];
  const { from, to } = selection;
  const ranges = Object.fromEntries(RANGES.map((days) => [daysBack(days), { label: `Last ${days} days` }]));
  const isCustom = to !== undefined || (from !== undefined && !Object.hasOwn(ranges, from));
  return (
    <div className="mb-4 flex flex-wrap items-center gap-2">
      <Choice
        label="Range"
        any="Last 30 days"
        value={isCustom ? CUSTOM : from}
        options={{ ...ranges, [CUSTOM]: { label: "Chosen days" } }}
        onChange={(value) =>
          setQuery(value === CUSTOM ? { from: from ?? daysBack(30), to: daysBack(1) } : { from: value, to: undefined })
        }
      />
      {isCustom && (
        <span className="flex items-center gap-2 text-sm text-muted">
          <Day name="from" label="First day" value={from} /> to <Day name="to" label="Last day" value={to} />
        </span>
      )}
      {(projects.length > 1 || selection.project) && (
        <Choice
          label="Project"
          any="All projects"
          value={selection.project}
          options={Object.fromEntries(projects.map(({ id, name }) => [id, { label: name }]))}
          onChange={(project) => setQuery({ project })}
        />
      )}
      {children}
      {NARROWED_BY_CLICK.map(
        (name) =>
          selection[name] && (
            <button
              key={name}
              type="button"
              onClick={() => setQuery({ [name]: undefined })}
              className={clsx("flex max-w-full items-center gap-1.5", filterLook(true))}
            >
              <span className="truncate">
                {DIMENSIONS[name].label}: {oneLine(selection[name], 80)}
              </span>
              <X className="size-3.5" />
              <span className="sr-only">Remove this filter</span>
            </button>
          ),
      )}
    </div>
  );
}

function Day({ name, label, value }: { name: string; label: string; value: string | undefined }): ReactNode {
  return (
    <input
      type="date"
      aria-label={label}
      defaultValue={value}
      min="2000-01-01"
      max="2199-12-31"
      // A year is typed a digit at a time.
      onChange={({ target }) => target.validity.valid && target.value && setQuery({ [name]: target.value }, "replace")}
      className={clsx("text-ink", filterLook(false))}
    />
  );
}
