import { useQuery } from "@tanstack/react-query";
import { createContext, use, useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import type { CommentView } from "@/server/api/routers/reviews";
import type { Receipt } from "@/server/receipt/receipt";
import { useReviewTime, type ReviewTime } from "./use-review-time";

export type ReviewDialog = "accept" | "reject" | "changes";

/** What the parts of a receipt's page share. */
export interface Reviewing {
  receipt: Receipt;
  /** The result awaits its review, and this person may give it. */
  mayReview: boolean;
  comments: CommentView[];
  commentsError: unknown;
  time: ReviewTime;
  dialog: ReviewDialog | undefined;
  setDialog(dialog: ReviewDialog | undefined): void;
}

const Context = createContext<Reviewing | undefined>(undefined);

/** `isOffered`: it is a stage's run, for whose review a delivery waits. */
export function ReviewProvider({
  receipt,
  isOffered,
  children,
}: {
  receipt: Receipt;
  isOffered: boolean;
  children: ReactNode;
}): ReactNode {
  const { runId } = receipt;
  const isOpen = awaitsReview(receipt, isOffered);
  const mayReview = useCan("reviewer") && isOpen;
  const { data, error } = useQuery(
    useTRPC().reviews.comments.queryOptions({ runId }, { refetchInterval: isOpen && POLL_MS }),
  );
  const time = useReviewTime(runId, mayReview);
  const [dialog, setDialog] = useState<ReviewDialog>();
  const value = { receipt, mayReview, comments: data?.items ?? [], commentsError: error, time, dialog, setDialog };
  return <Context value={value}>{children}</Context>;
}

function awaitsReview({ review, rollbackOf, parent, trial, attested }: Receipt, isOffered: boolean): boolean {
  return !review && !trial && !attested?.forDelivery && !rollbackOf && (!parent || isOffered);
}

export function useReviewing(): Reviewing {
  const reviewing = use(Context);
  if (!reviewing) throw new Error("This part of a receipt needs a ReviewProvider above it.");
  return reviewing;
}

/** The props that let a key, or a button elsewhere on the page, open the dialog too. */
export function useReviewDialog(name: ReviewDialog): { open: boolean; onOpenChange(open: boolean): void } {
  const { dialog, setDialog } = useReviewing();
  return { open: dialog === name, onOpenChange: (open) => setDialog(open ? name : undefined) };
}
