import { clsx } from "clsx";
import type { ComponentType, ReactNode } from "react";
import { TONE_SURFACE, TONE_TEXT, type Tone } from "./tone";

/** How one state looks, wherever it is shown. */
export interface Status {
  label: string;
  tone: Tone;
  icon: ComponentType<{ className?: string }>;
}

export function Badge({ label, tone, icon: Icon }: Status): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5.5 shrink-0 items-center gap-1 rounded-full border pr-2 pl-1.5 text-xs font-medium whitespace-nowrap",
        TONE_SURFACE[tone],
        TONE_TEXT[tone],
      )}
    >
      <Icon className="size-3.5" />
      {label}
    </span>
  );
}

/** A badge without its pill, for dense rows. */
export function StatusText({ label, tone, icon: Icon }: Status): ReactNode {
  return (
    <span
      className={clsx("inline-flex shrink-0 items-center gap-1 text-xs font-medium whitespace-nowrap", TONE_TEXT[tone])}
    >
      <Icon className="size-3.5" />
      {label}
    </span>
  );
}
