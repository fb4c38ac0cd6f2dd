import type { ReactNode } from "react";

/** One member, invitation, organisation or token in a panel. `children` are its controls. */
export function Row({ title, note, children }: { title: ReactNode; note: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 grow basis-40">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">{title}</div>
        <p className="text-sm text-muted">{note}</p>
      </div>
      <div className="flex items-center gap-1 empty:hidden">{children}</div>
    </li>
  );
}

export function Tag({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="rounded-full border bg-sunken px-2 text-xs leading-5 font-medium text-muted">{children}</span>
  );
}
