import type { ReactNode } from "react";

/** One row of a panel, with an icon beside its first line. */
export function Item({ icon, children }: { icon: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex break-inside-avoid gap-2 px-3 py-2 text-sm">
      <span className="mt-0.75 *:size-3.5">{icon}</span>
      <div className="min-w-0 grow">{children}</div>
    </div>
  );
}
