import Link from "next/link";
import type { ReactNode } from "react";
import { ListSection } from "@/components/receipt/list-section";
import { StatusText } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Item } from "@/components/ui/item";
import { Notice } from "@/components/ui/notice";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { describeChild, inRankOrder } from "@/server/receipt/children";
import type { Receipt } from "@/server/receipt/receipt";
import { endOf, WINNER } from "./standings";

/** A receipt's children, or the way from a child's receipt to the one that can be accepted. */
export function ReceiptChildren({ receipt }: { receipt: Receipt }): ReactNode {
  const { parent, bestOf } = receipt;
  const children = receipt.stages ? [] : inRankOrder(receipt);
  return (
    <>
      {parent?.role === "stage" && (
        <Notice tone="neutral">
          This is the account of one stage. It takes a review only while a delivery of its workflow waits for one.
        </Notice>
      )}
      {parent && parent.role !== "stage" && (
        <Notice
          tone="neutral"
          action={<ButtonLink href={`/runs/${parent.runId}/receipt`}>Its parent's receipt</ButtonLink>}
        >
          This is the account of one {parent.role}. Its parent's result is the one to review.
        </Notice>
      )}
      {children.length > 0 && (
        <ListSection
          title={bestOf ? "Candidates" : "Subagents"}
          note={bestOf ? oneLine(bestOf.reason ?? "") : "Their turns and cost are part of this run's."}
          none=""
        >
          {children.map((child) => {
            const { icon: Icon, tone } = endOf(child.role, child.verdict);
            return (
              <Item key={child.runId} icon={<Icon className={TONE_TEXT[tone]} />}>
                <p className="flex items-center justify-between gap-2">
                  <Link href={`/runs/${child.runId}`} className="min-w-0 text-accent hover:underline">
                    {oneLine(child.label)}
                  </Link>
                  {child.runId === bestOf?.ranking[0] && <StatusText {...WINNER} />}
                </p>
                <p className="text-muted">{describeChild(child)}</p>
              </Item>
            );
          })}
        </ListSection>
      )}
    </>
  );
}
