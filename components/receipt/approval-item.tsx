import type { ReactNode } from "react";
import { Item } from "@/components/ui/item";
import { APPROVAL } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import type { ReceiptApproval } from "@/server/receipt/receipt";
import { gistOf } from "@/server/run/calls";

export function ApprovalItem({ approval, children }: { approval: ReceiptApproval; children?: ReactNode }): ReactNode {
  const { tool, args, decision, by, reason } = approval;
  const { label, tone, icon: Icon } = APPROVAL[decision];
  return (
    <Item icon={<Icon className={TONE_TEXT[tone]} />}>
      <p>
        <Code text={tool} className="mr-1 text-muted" /> <Code text={gistOf(tool, args)} />
      </p>
      <Prose text={`${label}${by ? ` by ${oneLine(by)}` : ""}${reason ? `: ${reason}` : ""}`} className="text-muted" />
      {children}
    </Item>
  );
}
