import { ChevronRight, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, type Status } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/states";
import { Code } from "@/components/ui/text";

// What the pages of a loop, a proposal and a canary share.

export function DetailHead({
  trail,
  id,
  title,
  status,
  line,
  children,
}: {
  trail: Record<string, string>;
  id: string;
  title: string;
  status: Status;
  line: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <header className="flex flex-wrap items-end justify-between gap-3">
      <div className="min-w-0">
        <p className="flex flex-wrap items-center gap-1 text-sm text-muted">
          {Object.entries(trail).map(([label, href]) => (
            <Link key={label} href={href} className="flex items-center gap-1 hover:text-ink">
              {label}
              <ChevronRight className="size-3.5" />
            </Link>
          ))}
          <Code text={id} />
        </p>
        <div className="mt-1 flex min-h-8 flex-wrap items-center gap-2">
          <h1 className="mr-1 min-w-0 text-xl font-semibold tracking-tight">{title}</h1>
          <Badge {...status} />
        </div>
        <p className="text-sm text-muted">{line}</p>
      </div>
      <div className="flex flex-wrap gap-2 empty:hidden">{children}</div>
    </header>
  );
}

export function NoSuch({ noun, id }: { noun: string; id: string }): ReactNode {
  return (
    <>
      <h1 className="sr-only">Improve</h1>
      <Empty
        icon={SearchX}
        title={`There is no such ${noun}`}
        action={<ButtonLink href="/improve">Go to Improve</ButtonLink>}
      >
        No {noun} here has the id <Code text={id} className="text-ink" />.
      </Empty>
    </>
  );
}

export const LINK_ROW =
  "flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5 text-sm -outline-offset-2 hover:bg-wash/60";

export const PAGING = {
  getNextPageParam: ({ nextCursor }: { nextCursor: string | null }): string | null => nextCursor,
};

export function None({ children }: { children: ReactNode }): ReactNode {
  return <p className="panel px-4 py-3 text-sm text-muted">{children}</p>;
}
