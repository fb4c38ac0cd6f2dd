import { clsx } from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

export function destinationLook(current: boolean): string {
  return clsx(
    "flex h-9 items-center gap-2 rounded-md px-2 text-sm font-medium whitespace-nowrap sm:px-2.5 lg:h-8",
    current ? "bg-wash text-ink" : "text-muted hover:bg-wash/60 hover:text-ink",
  );
}

export function Destination({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const current = usePathname().startsWith(href);
  return (
    <Link href={href} aria-current={current ? "page" : undefined} className={destinationLook(current)}>
      {children}
    </Link>
  );
}
