import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";

/** Beside the graph on a wide screen. On a narrow one it is a sheet over the lower half, so the graph stays in sight. */
export function SidePanel({
  label,
  heading,
  onClose,
  className,
  children,
}: {
  label: string;
  heading: ReactNode;
  onClose: (() => void) | undefined;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions
    <section
      aria-label={label}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && onClose?.()}
      className={clsx(
        "min-w-0 overflow-y-auto bg-panel max-lg:fixed max-lg:inset-x-0 max-lg:bottom-0 max-lg:z-20 max-lg:max-h-[55dvh] max-lg:rounded-t-xl max-lg:border max-lg:border-line-strong max-lg:shadow-[0_-8px_24px_var(--color-scrim)]",
        className,
      )}
    >
      <header className="sticky top-0 z-10 flex min-h-11 items-center gap-2 border-b bg-panel px-3">
        {heading}
        {onClose && (
          <Button variant="quiet" aria-label="Close" icon={<X />} onClick={onClose} className="-mr-1.5 px-2!" />
        )}
      </header>
      {children}
    </section>
  );
}
