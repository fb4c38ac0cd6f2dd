import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "@/components/ui/tone";

/** How far a figure has come towards its limit. `reading` says the same in words. */
export function Meter({
  label,
  reading,
  part,
  tone = "accent",
}: {
  label: string;
  reading: string;
  part: number;
  tone?: Tone;
}): ReactNode {
  return (
    <div className="grid grid-cols-1 content-start gap-1.5 text-sm">
      <p className="flex flex-wrap justify-between gap-x-3">
        <span className="text-muted">{label}</span>
        <span className="font-medium tabular-nums">{reading}</span>
      </p>
      <svg aria-hidden className={`h-1.5 w-full rounded-full bg-wash ${TONE_TEXT[tone]}`}>
        <rect width={`${100 * Math.min(1, Math.max(0, part))}%`} height="100%" className="fill-current" />
      </svg>
    </div>
  );
}
