import type { ReactNode } from "react";

export function Key({ children }: { children: string }): ReactNode {
  return (
    <kbd className="rounded border border-line-strong bg-sunken px-1 font-mono text-xs whitespace-nowrap text-ink">
      {children}
    </kbd>
  );
}
