import { useEffect, useState, type ReactNode } from "react";

const TICK_MS = 15_000;
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const DATE_AND_CLOCK = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

/** With `ahead`, how long it is until then. */
export function TimeAgo({ at, ahead = false }: { at: string; ahead?: boolean }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const elapsed = ahead ? Date.parse(at) - now : now - Date.parse(at);
  const unit = UNITS.find(([, ms]) => elapsed >= ms);
  return (
    <time dateTime={at} title={dateAndTime(at)} className="whitespace-nowrap">
      {unit
        ? relative.format(ahead ? Math.round(elapsed / unit[1]) : -Math.floor(elapsed / unit[1]), unit[0])
        : ahead
          ? "within a minute"
          : "just now"}
    </time>
  );
}

export function clockTime(at: string): string {
  return CLOCK.format(new Date(at));
}

export function dateAndTime(at: string): string {
  return DATE_AND_CLOCK.format(new Date(at));
}
