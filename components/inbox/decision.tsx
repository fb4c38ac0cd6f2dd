import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { explain } from "@/components/api/failure";
import { Notice } from "@/components/ui/notice";
import type { Role } from "@/server/base/roles";
import { Left } from "./shown";

/** An item's buttons, for those who may press them and for as long as it waits. */
export function Decision({
  needs,
  hasLeft,
  doing,
  children,
}: {
  needs: Role;
  hasLeft: boolean;
  doing?: { isPending: boolean; error: unknown };
  children: ReactNode;
}): ReactNode {
  const may = useCan(needs);
  const failure = doing?.error ? <Notice tone="bad">{explain(doing.error)}</Notice> : null;
  if (hasLeft && !doing?.isPending) return failure ?? <Left />;
  if (!may) return <Notice tone="neutral">Deciding this takes the role {needs}.</Notice>;
  return (
    <>
      {failure}
      <div className="flex min-h-9.5 flex-wrap items-center gap-2 max-sm:*:grow">{children}</div>
    </>
  );
}
