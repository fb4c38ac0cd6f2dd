import { clsx } from "clsx";
import type { ReactNode } from "react";
import { oneLine } from "@/server/base/visible";
import { describeRecovery, type RecoveryFields } from "@/server/run/recovery";

/** The class of a failure with its remedy, and what a retry changed. */
export function RecoveryNote({ event, className }: { event: RecoveryFields; className?: string }): ReactNode {
  const lines = describeRecovery(event);
  if (lines.length === 0) return null;
  return (
    <p className={clsx("text-xs", event.recovery?.class === "repeating" ? "text-warn" : "text-muted", className)}>
      {oneLine(lines.join(". "))}.
    </p>
  );
}
