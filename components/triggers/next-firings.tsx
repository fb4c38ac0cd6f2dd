import type { ReactNode } from "react";

const WHEN = new Intl.DateTimeFormat("en", {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
  timeZoneName: "short",
});

/** In the reader's own time zone, which each names. */
export function NextFirings({ times }: { times: string[] }): ReactNode {
  return (
    <span className="flex flex-wrap gap-x-4">
      {times.map((at, index) => (
        <time key={at} dateTime={at} className={index === 0 ? undefined : "text-muted"}>
          {WHEN.format(new Date(at))}
        </time>
      ))}
    </span>
  );
}
