import { clsx } from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

export function destinationLook(current: boolean): string {
  return clsx(
    "flex h-9 shrink-0 items-center gap-2 rounded-md px-2 text-sm font-medium whitespace-nowrap sm:px-2.5 lg:h-7.5",
    current ? "bg-wash text-ink" : "text-muted hover:bg-wash/60 hover:text-ink",
  );
}

export function isAt(path: string, href: string): boolean {
  return `${path.replace(/^\/approvals/, "/inbox")}/`.startsWith(`${href}/`);
}

export function Destination({
  href,
  className,
  children,
}: {
  href: string;
  className?: string | undefined;
  children: ReactNode;
}): ReactNode {
  const current = isAt(usePathname(), href);
  return (
    <Link
      href={href}
      prefetch={false}
      aria-current={current ? "page" : undefined}
      className={clsx(destinationLook(current), className)}
    >
      {children}
    </Link>
  );
}
