import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";

export function filterLook(active: unknown): string {
  return clsx(
    "h-9 rounded-md border px-2.5 text-sm sm:h-8",
    active ? "border-accent/40 bg-accent-soft text-accent" : "border-line-strong bg-panel hover:bg-wash",
  );
}

/** A filter with one value or none. `any` names the latter. */
export function Choice({
  label,
  any,
  value,
  options,
  className,
  onChange,
}: {
  label: string;
  any: string;
  value: string | undefined;
  options: Record<string, { label: string }>;
  className?: string;
  onChange(value: string | undefined): void;
}): ReactNode {
  return (
    <span className={clsx("relative flex min-w-0 items-center", className)}>
      <select
        aria-label={label}
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value || undefined)}
        className={clsx("w-full cursor-pointer appearance-none truncate pr-7", filterLook(value))}
      >
        <option value="">{any}</option>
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
