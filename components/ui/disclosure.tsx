import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";

/** A row that opens. It follows `startsOpen` until a person has toggled it, and renders nothing of a closed body. */
export function Disclosure({
  summary,
  startsOpen = false,
  className,
  children,
}: {
  summary: ReactNode;
  startsOpen?: boolean;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? startsOpen;
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className={clsx(
          "flex min-h-9 w-full items-center gap-2 px-3 py-2 text-left text-sm -outline-offset-2 hover:bg-wash/60",
          className,
        )}
      >
        <ChevronRight className={clsx("size-3.5 text-muted transition-transform", open && "rotate-90")} />
        {summary}
      </button>
      {open && <div className="divide-y border-t">{children}</div>}
    </div>
  );
}
