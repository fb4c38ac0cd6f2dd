import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Item } from "@/components/ui/item";
import { Code, Prose } from "@/components/ui/text";
import { placeOf } from "@/server/run/follow-up";
import type { ReviewComment } from "@/server/run/records";

export function Comments({ comments }: { comments: ReviewComment[] }): ReactNode {
  return (
    <div className="panel divide-y">
      {comments.map((comment, index) => (
        <Item key={index} icon={<MessageSquare className="text-muted" />}>
          {comment.path && <Code text={placeOf(comment)} className="text-muted" />}
          <Prose text={comment.text} />
        </Item>
      ))}
    </div>
  );
}
