import type { ReactNode } from "react";
import type { Series } from "./series";

export function Swatch({ series: { colour, dashes } }: { series: Series }): ReactNode {
  return (
    <svg aria-hidden viewBox="0 0 20 4" className="h-1 w-5 shrink-0">
      <line x1="0" x2="20" y1="2" y2="2" strokeWidth="3" strokeDasharray={dashes} style={{ stroke: colour }} />
    </svg>
  );
}
