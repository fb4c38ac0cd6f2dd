import { useRef, useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import type { DiffLine } from "@/components/diff/file-diffs";
import type { NotesOf } from "@/components/diff/notes";
import { RunDiff } from "@/components/diff/run-diff";
import type { CommentView } from "@/server/api/routers/reviews";
import type { Side } from "@/server/run/stored-comments";
import { CommentCard } from "./comment-card";
import { CommentForm } from "./comment-form";
import { useReviewing } from "./review-context";

interface Place {
  path: string;
  line: number | undefined;
  side: Side;
}

function isAt({ line, side }: Place | CommentView, row: DiffLine): boolean {
  return row.kind !== "note" && line === (side === "old" ? row.oldNumber : row.newNumber);
}

/** The result's diff, with each comment under its line. */
export function CommentedDiff(): ReactNode {
  const { receipt, comments, mayReview } = useReviewing();
  const { runId, resultTree } = receipt;
  const client = useTRPCClient();
  const [writing, setWriting] = useState<Place>();
  const opener = useRef<Element | null>(null);

  const form = (place: Place): ReactNode => (
    <CommentForm
      label={`Comment on ${place.side === "old" ? "removed " : ""}line ${place.line}`}
      place={`${place.side} ${place.line} ${place.path}`}
      save={(text) => client.reviews.comment.mutate({ runId, ...place, text })}
      onClose={() => {
        setWriting((now) => (now === place ? undefined : now));
        if (opener.current instanceof HTMLElement) opener.current.focus();
      }}
    />
  );

  const notesOf: NotesOf = ({ path }) => {
    // Line numbers of another result would point at other code. The list of all comments has those.
    const own = comments.filter((comment) => comment.path === path && comment.tree === resultTree);
    return {
      count: own.length,
      under(row) {
        const here = own.filter((comment) => isAt(comment, row));
        const open = mayReview && writing?.path === path && isAt(writing, row) && writing;
        if (here.length === 0 && !open) return null;
        return (
          <div className="border-y bg-sunken p-2 font-sans">
            <div className="panel max-w-2xl divide-y">
              {here.map((comment) => (
                <CommentCard key={comment.id} comment={comment} />
              ))}
              {open && form(open)}
            </div>
          </div>
        );
      },
      onPick: mayReview
        ? ({ kind, oldNumber, newNumber }) => {
            opener.current = document.activeElement;
            setWriting(
              kind === "removed" ? { path, side: "old", line: oldNumber } : { path, side: "new", line: newNumber },
            );
          }
        : undefined,
    };
  };
  return <RunDiff runId={runId} tree={resultTree} notesOf={notesOf} />;
}
