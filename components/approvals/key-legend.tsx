import type { ReactNode } from "react";

const KEYS = {
  j: "next",
  k: "previous",
  a: "approve or answer",
  d: "deny",
  e: "edit",
  "Ctrl+Enter": "send",
  Esc: "back",
};

export function KeyLegend({ hint }: { hint: string | undefined }): ReactNode {
  return (
    <div className="sticky bottom-0 z-10 flex min-h-10 items-center border-t bg-page text-xs text-muted max-sm:hidden">
      <output className="font-medium text-warn">{hint}</output>
      <ul aria-label="Keys" className={hint ? "sr-only" : "flex flex-wrap gap-x-4"}>
        {Object.entries(KEYS).map(([key, does]) => (
          <li key={key}>
            <kbd className="rounded border border-line-strong bg-sunken px-1 font-mono text-ink">{key}</kbd> {does}
          </li>
        ))}
      </ul>
    </div>
  );
}
