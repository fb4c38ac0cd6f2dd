import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Item } from "@/components/ui/item";
import { Section } from "@/components/ui/page";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { Receipt } from "@/server/receipt/receipt";
import { placeOf } from "@/server/run/follow-up";
import type { ReviewComment } from "@/server/run/records";

export function Comments({ comments }: { comments: ReviewComment[] }): ReactNode {
  return (
    <div className="panel divide-y">
      {comments.map((comment, index) => (
        <Item key={index} icon={<MessageSquare className="text-muted" />}>
          <p className="space-x-2 text-xs leading-5 text-muted empty:hidden">
            {comment.by && <span>{oneLine(comment.by)}</span>}
            {comment.path && <Code text={placeOf(comment)} />}
          </p>
          <Prose text={comment.text} />
        </Item>
      ))}
    </div>
  );
}

/** What a follow-up was asked to do. */
export function RequestedChanges({ receipt: { followUpOf } }: { receipt: Receipt }): ReactNode {
  if (!followUpOf) return null;
  return (
    <Section title="Requested changes" note={`By ${oneLine(followUpOf.by)}. No check says whether they were made.`}>
      <Comments comments={followUpOf.comments} />
    </Section>
  );
}
