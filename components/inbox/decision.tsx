import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { explain } from "@/components/api/failure";
import { ApproveButton } from "@/components/approvals/approve-button";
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

/** The buttons of an item that takes a plain yes or no. `icon` is that of the yes. */
export function YesOrNo({
  yes,
  no,
  icon = <Check />,
  answer,
}: {
  yes: string;
  no: string;
  icon?: ReactNode;
  answer: { isPending: boolean; mutate(agrees: boolean): void };
}): ReactNode {
  return (
    <>
      <ApproveButton data-key="a" icon={icon} disabled={answer.isPending} onApprove={() => answer.mutate(true)}>
        {yes}
      </ApproveButton>
      <ApproveButton
        data-key="d"
        variant="plain"
        icon={<X />}
        disabled={answer.isPending}
        onApprove={() => answer.mutate(false)}
      >
        {no}
      </ApproveButton>
    </>
  );
}
