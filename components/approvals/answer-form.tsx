import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { ReasonField, takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";

/** `instead` takes the place of the buttons when the approval is known to be settled by someone else. */
export function AnswerForm({ id, instead }: { id: string; instead?: ReactNode }): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const [step, setStep] = useState<"choosing" | "denying" | "returned">("choosing");
  const [reason, setReason] = useState("");
  const decide = useMutation(
    trpc.approvals.decide.mutationOptions({
      onSettled: () => {
        void queries.invalidateQueries(trpc.approvals.pathFilter());
        void queries.invalidateQueries(trpc.metrics.pathFilter());
      },
    }),
  );

  if (decide.isSuccess || statusOf(decide.error) === 409) {
    const approved = decide.data?.decision === "approve";
    return (
      <div ref={focusInPlace} tabIndex={-1} className="outline-none">
        {decide.error ? (
          <Notice tone="bad">{explain(decide.error)}</Notice>
        ) : (
          <Notice tone={approved ? "good" : "neutral"}>
            {approved ? "You approved this call. The run goes on." : "You denied this call. The agent is told why."}
          </Notice>
        )}
      </div>
    );
  }
  if (instead && !decide.isPending) return instead;

  return (
    <form
      className="grid gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (!decide.isPending) decide.mutate({ id, decision: "deny", reason });
      }}
    >
      {step === "denying" && (
        <ReasonField
          label="Reason"
          placeholder="The agent reads this. Say what to do instead."
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      )}
      {decide.error && <Notice tone="bad">{explain(decide.error)}</Notice>}
      {/* Keyed, so that a held-down Enter cannot land on the button that takes another's place. */}
      {step === "denying" ? (
        <div key="deny" className="flex gap-2 max-sm:*:flex-1">
          <Button type="submit" variant="danger" icon={<X />} busy={decide.isPending} disabled={reason.trim() === ""}>
            Deny the call
          </Button>
          <Button onClick={() => setStep("returned")}>Cancel</Button>
        </div>
      ) : (
        <div key="choose" className="flex gap-2 max-sm:*:flex-1">
          <Button
            variant="primary"
            icon={<Check />}
            busy={decide.isPending}
            onClick={() => decide.mutate({ id, decision: "approve" })}
          >
            Approve
          </Button>
          <Button
            ref={step === "returned" ? takeFocus : undefined}
            disabled={decide.isPending}
            onClick={() => setStep("denying")}
          >
            Deny…
          </Button>
        </div>
      )}
    </form>
  );
}

/** Tab then leads on to the next approval. */
function focusInPlace(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}
