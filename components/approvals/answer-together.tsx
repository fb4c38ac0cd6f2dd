import { useMutation } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { whatWillHappen, whyNotApprove } from "@/server/run/approvals";
import type { ApprovalAnswer, ApprovalRequest } from "@/server/run/records";
import { HeldCall } from "./held-call";
import { useActor, useRefreshApprovals } from "./use-answering";

interface Props {
  calls: ApprovalRequest[];
  onAnswered(answers: { id: string; decision: ApprovalAnswer["decision"] }[]): void;
}

export function AnswerTogether(props: Props): ReactNode {
  return (
    <Dialog
      trigger={<Button>Answer together…</Button>}
      title="Answer these calls together"
      lead="Each answer covers exactly the call shown. If one cannot be taken, none is."
    >
      <Choice {...props} />
    </Dialog>
  );
}

function Choice({ calls: waiting, onAnswered }: Props): ReactNode {
  // The list stays as it was when the dialog opened.
  const [calls] = useState(waiting);
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [reason, setReason] = useState<string>();
  const actor = useActor();
  const decide = useMutation(
    useTRPC().approvals.decideMany.mutationOptions({
      onSettled: useRefreshApprovals(),
      onSuccess: ({ answers }) => onAnswered(answers),
    }),
  );
  const chosen = calls.filter(({ id }) => !leftOut.includes(id));
  const barred = actor && chosen.map((call) => whyNotApprove(call, actor)).find(Boolean);
  const send = (decision: ApprovalAnswer["decision"]): void => {
    decide.mutate({ answers: chosen.map(({ id, digest }) => ({ id, digest, decision, reason })) });
  };
  if (decide.isSuccess) return null;
  const state = { busy: decide.isPending, disabled: chosen.length === 0 };
  return (
    <div className="grid grid-cols-1 gap-4">
      {calls.map((call) => (
        <div key={call.id} className="grid grid-cols-1 gap-1.5">
          <label className="flex gap-2 text-sm font-medium">
            <input
              type="checkbox"
              className="mt-0.5 size-4 shrink-0 accent-accent-solid"
              checked={!leftOut.includes(call.id)}
              onChange={({ target }) =>
                setLeftOut(target.checked ? leftOut.filter((id) => id !== call.id) : [...leftOut, call.id])
              }
            />
            {whatWillHappen(call)}
          </label>
          <HeldCall {...call} />
        </div>
      ))}
      {barred && reason === undefined && <Notice tone="warn">{barred}</Notice>}
      {decide.error && <Notice tone="bad">{explain(decide.error)}</Notice>}
      {reason === undefined ? (
        <DialogActions>
          <Button disabled={state.disabled || state.busy} onClick={() => setReason("")}>
            Deny…
          </Button>
          <Button
            variant="primary"
            icon={<Check />}
            {...state}
            disabled={state.disabled || Boolean(barred)}
            onClick={() => send("approve")}
          >
            Approve {chosen.length}
          </Button>
        </DialogActions>
      ) : (
        <form
          className="grid gap-4"
          onSubmit={(event) => {
            event.preventDefault();
            if (!state.busy && !state.disabled) send("deny");
          }}
        >
          <ReasonField label="Reason" value={reason} onChange={(event) => setReason(event.target.value)} />
          <DialogActions>
            <Button
              type="submit"
              variant="danger"
              icon={<X />}
              {...state}
              disabled={state.disabled || reason.trim() === ""}
            >
              Deny {chosen.length}
            </Button>
          </DialogActions>
        </form>
      )}
    </div>
  );
}
