import type { ReactNode } from "react";
import { Logo } from "./logo";

/** The frame of a page that has no shell around it. */
export function Doorway({
  title,
  lead,
  footer,
  children,
}: {
  title: string;
  lead: string;
  footer?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center bg-sunken px-4 py-10">
      <div className="grid w-full max-w-sm justify-items-center text-center">
        <Logo size={40} />
        <h1 className="mt-5 text-xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-1 text-muted">{lead}</p>
        <div className="panel mt-6 w-full p-6 text-left shadow-xs">{children}</div>
        {footer && <p className="mt-5 text-sm text-muted">{footer}</p>}
      </div>
    </main>
  );
}
