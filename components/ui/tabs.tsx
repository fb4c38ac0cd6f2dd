import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";

export interface Tab {
  label: string;
  href: string;
}

/** Each tab is a link, so that it lives in the URL. */
export function Tabs({ name, tabs, current }: { name: string; tabs: readonly Tab[]; current: string }): ReactNode {
  return (
    <nav aria-label={name} className="mb-6 flex flex-wrap gap-x-4 border-b sm:gap-x-5">
      {tabs.map(({ label, href }) => (
        <Link
          key={label}
          href={href}
          scroll={false}
          aria-current={label === current ? "page" : undefined}
          className={clsx(
            "-mb-px border-b-2 py-2.5 text-sm font-medium whitespace-nowrap",
            label === current ? "border-accent" : "border-transparent text-muted hover:text-ink",
          )}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
