import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { z } from "zod";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { ReasonField } from "@/components/ui/field";
import { useKept } from "@/components/ui/kept";
import { Notice } from "@/components/ui/notice";
import { useReviewing } from "./review-context";

const draftSchema = z.string();

interface Props {
  label: string;
  /** Tells this form's draft from the others of the run. */
  place: string;
  initial?: string;
  save(text: string): Promise<unknown>;
  onClose(): void;
}

/** What was typed outlives Escape and a reload. Only Cancel throws it away. */
export function CommentForm({ label, place, initial = "", save, onClose }: Props): ReactNode {
  const { runId } = useReviewing().receipt;
  const trpc = useTRPC();
  const queries = useQueryClient();
  const draft = useKept(`belay-comment ${runId} ${place}`, draftSchema);
  const text = draft.value ?? initial;
  const discard = (): void => {
    draft.set(undefined);
    onClose();
  };
  const saving = useMutation({
    mutationFn: save,
    onSuccess: () => queries.invalidateQueries(trpc.reviews.comments.queryFilter({ runId })).then(discard),
  });
  return (
    <div role="presentation" onKeyDown={({ key }) => key === "Escape" && onClose()}>
      <form
        className="grid gap-2 px-3 py-2"
        onSubmit={(event) => {
          event.preventDefault();
          if (!saving.isPending && text.trim() !== "") saving.mutate(text);
        }}
      >
        <ReasonField label={label} value={text} onChange={(event) => draft.set(event.target.value)} />
        {saving.error && <Notice tone="bad">{explain(saving.error)}</Notice>}
        <div className="flex flex-wrap items-center gap-2">
          <Button type="submit" variant="primary" busy={saving.isPending} disabled={text.trim() === ""}>
            Save the comment
          </Button>
          <Button variant="quiet" disabled={saving.isPending} onClick={discard}>
            Cancel
          </Button>
          <span className="text-xs text-muted max-sm:hidden">Ctrl+Enter saves</span>
        </div>
      </form>
    </div>
  );
}
