import type { ReactNode } from "react";
import { oneLine } from "@/server/base/visible";
import { TimeAgo } from "./time";

export function SavedBy({ name, at }: { name: string | null; at: string | null }): ReactNode {
  return (
    <span className="text-xs text-muted">
      {name !== null && `${oneLine(name)}, `}
      {at !== null && <TimeAgo at={at} />}
    </span>
  );
}
