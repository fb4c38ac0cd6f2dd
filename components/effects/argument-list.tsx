import type { ReactNode } from "react";
import { Code } from "@/components/ui/text";
import { visible } from "@/server/base/visible";

/** A tool's arguments by name. Text is shown as it reads, and anything else as JSON. */
export function ArgumentList({ args }: { args: Record<string, unknown> }): ReactNode {
  const entries = Object.entries(args);
  if (entries.length === 0) return <p className="px-3 py-2 text-sm text-muted">No arguments.</p>;
  return (
    <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1 bg-sunken px-3 py-2">
      {entries.map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-muted">
            <Code text={name} />
          </dt>
          <dd className={`whitespace-pre-wrap ${typeof value === "string" ? "text-sm" : "font-mono text-xs"}`}>
            {visible(typeof value === "string" && value !== "" ? value : JSON.stringify(value, null, 2))}
          </dd>
        </div>
      ))}
    </dl>
  );
}
