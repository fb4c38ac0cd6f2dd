import type { ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "./button";
import { Notice } from "./notice";

interface PagedQuery {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  isFetchNextPageError: boolean;
  error: unknown;
  fetchNextPage(): unknown;
}

export function MoreButton({ query, children }: { query: PagedQuery; children: ReactNode }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <div className="mt-4 grid justify-items-center gap-3">
      {query.isFetchNextPageError && <Notice tone="bad">{explain(query.error)}</Notice>}
      <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
        {children}
      </Button>
    </div>
  );
}
