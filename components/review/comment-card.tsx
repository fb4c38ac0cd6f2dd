import { useQueryClient } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Confirm } from "@/components/ui/confirm";
import { Item } from "@/components/ui/item";
import { Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import type { CommentView } from "@/server/api/routers/reviews";
import { oneLine } from "@/server/base/visible";
import { CommentForm } from "./comment-form";
import { useReviewing } from "./review-context";

const ACTION = "min-h-6 px-1 text-muted hover:text-ink";

/** `place` says what it is about, where its position does not. */
export function CommentCard({ comment, place }: { comment: CommentView; place?: ReactNode }): ReactNode {
  const { id, by, text, mine, createdAt, editedAt } = comment;
  const { receipt, mayReview } = useReviewing();
  const { runId } = receipt;
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queries = useQueryClient();
  const isLead = useCan("lead");
  const [isEditing, setEditing] = useState(false);
  if (isEditing && mayReview) {
    const save = (edited: string): Promise<unknown> => client.reviews.editComment.mutate({ runId, id, text: edited });
    return <CommentForm label="Your comment" place={id} initial={text} save={save} onClose={() => setEditing(false)} />;
  }
  const remove = async (): Promise<void> => {
    await client.reviews.deleteComment.mutate({ runId, id });
    await queries.invalidateQueries(trpc.reviews.comments.queryFilter({ runId }));
  };
  return (
    <article aria-label={`Comment by ${oneLine(by)}`}>
      <Item icon={<MessageSquare className="text-accent" />}>
        <div className="flex flex-wrap items-baseline gap-x-2 text-xs leading-5">
          <span className="font-medium">{oneLine(by)}</span> {place}{" "}
          <span className="grow text-muted">
            <TimeAgo at={createdAt} />
            {editedAt && ", edited"}
          </span>
          {mayReview && mine && (
            <button type="button" className={ACTION} onClick={() => setEditing(true)}>
              Edit
            </button>
          )}
          {mayReview && (mine || isLead) && (
            <Confirm
              trigger={
                <button type="button" className={ACTION}>
                  Delete…
                </button>
              }
              title="Delete this comment?"
              lead="Nobody sees it any more, and no follow-up gets it."
              action="Delete"
              onConfirm={remove}
            />
          )}
        </div>
        <Prose text={text} />
      </Item>
    </article>
  );
}
