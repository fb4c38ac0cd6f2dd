import { MessageSquarePlus, Repeat } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { reveal } from "@/components/receipt/reveal";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import type { CommentView } from "@/server/api/routers/reviews";
import { counted } from "@/server/receipt/figures";
import { CommentCard } from "./comment-card";
import { CommentForm } from "./comment-form";
import { useReviewing } from "./review-context";

/** Every comment, so that none is lost with a closed file, an earlier result or a diff that is no longer kept. */
export function CommentsSection(): ReactNode {
  const { receipt, comments, commentsError, mayReview, setDialog } = useReviewing();
  const { runId } = receipt;
  const client = useTRPCClient();
  const [isWriting, setWriting] = useState(false);
  if (comments.length === 0 && !mayReview && !commentsError) return null;
  return (
    <Section title="Comments" count={comments.length} note={mayReview && "Choose a line's number to comment on it."}>
      <div className="grid grid-cols-1 gap-2">
        {Boolean(commentsError) && <Notice tone="bad">Could not load the comments. {explain(commentsError)}</Notice>}
        <div className="panel divide-y empty:hidden">
          {comments.map((comment) => (
            <CommentCard key={comment.id} comment={comment} place={<Place {...comment} />} />
          ))}
          {mayReview && isWriting && (
            <CommentForm
              label="Comment on the whole result"
              place="result"
              save={(text) => client.reviews.comment.mutate({ runId, text })}
              onClose={() => setWriting(false)}
            />
          )}
        </div>
        {mayReview && (
          <div className="flex flex-wrap gap-2">
            <Button icon={<MessageSquarePlus />} onClick={() => setWriting(true)}>
              Add a comment…
            </Button>
            {comments.length > 0 && !receipt.attested && (
              <Button icon={<Repeat />} onClick={() => setDialog("changes")}>
                Send back with {counted(comments.length, "comment")}…
              </Button>
            )}
          </div>
        )}
      </div>
    </Section>
  );
}

function Place({ path, line, side, tree }: CommentView): ReactNode {
  const { changed, resultTree } = useReviewing().receipt;
  if (path === null) return null;
  const place = <Code text={line === null ? path : `${path}:${line}`} />;
  return (
    <span className="text-muted">
      {changed.some((change) => change.path === path) ? (
        <button type="button" className="link text-left" onClick={() => reveal("file", path)}>
          {place}
        </button>
      ) : (
        place
      )}
      {side === "old" && " (removed)"}
      {tree !== resultTree && " (of an earlier result)"}
    </span>
  );
}
