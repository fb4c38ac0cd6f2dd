import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { whyNotApprove } from "@/server/run/approvals";
import type { ApprovalAnswer, ApprovalRequest } from "@/server/run/records";
import { YourAnswer } from "./answer";
import { ApproveButton } from "./approve-button";
import { EditForm } from "./edit-form";
import { useActor, useRefreshApprovals } from "./use-answering";
import { WordsForm } from "./words-form";

type Form = "deny" | "edit" | "answer";

export function AnswerForm({
  request,
  instead,
  onAnswered,
}: {
  request: ApprovalRequest;
  /** Takes the place of the buttons when the approval is known to have been settled elsewhere. */
  instead?: ReactNode;
  /** Given by a list that moves the focus on by itself. */
  onAnswered?(answer: Omit<ApprovalAnswer, "by">): void;
}): ReactNode {
  const { id, digest, kind } = request;
  const actor = useActor();
  const mayAnswer = useCan("reviewer");
  const [form, setForm] = useState<Form>();
  const [left, setLeft] = useState<Form>();
  const decide = useMutation(
    useTRPC().approvals.decide.mutationOptions({
      onSettled: useRefreshApprovals(),
      onSuccess: (_, answer) => onAnswered?.(answer),
    }),
  );

  if (decide.isSuccess || statusOf(decide.error) === 409) {
    return (
      <div ref={decide.error || !onAnswered ? focusInPlace : undefined} tabIndex={-1} className="outline-none">
        {decide.isSuccess ? (
          <YourAnswer kind={kind} {...decide.variables} />
        ) : (
          <Notice tone="bad">{explain(decide.error)}</Notice>
        )}
      </div>
    );
  }
  // An open form stays, or the rest of what is being typed would be taken for keys.
  if (instead && !form && !decide.isPending) return instead;

  if (!mayAnswer) return actor && <Notice tone="neutral">It takes a reviewer to answer.</Notice>;

  const send = (answer: Omit<ApprovalAnswer, "by">): void => decide.mutate({ id, digest, ...answer });
  const busy = decide.isPending;
  const failure = decide.error && <Notice tone="bad">{explain(decide.error)}</Notice>;
  if (form) {
    const onCancel = (): void => {
      if (busy) return;
      setLeft(form);
      setForm(undefined);
      decide.reset();
    };
    const shared = { busy, failure, onCancel };
    return (
      <div role="presentation" onKeyDown={({ key }) => key === "Escape" && onCancel()}>
        {form === "edit" ? (
          <EditForm {...shared} args={request.args} onApprove={(args) => send({ decision: "approve", args })} />
        ) : (
          <WordsForm
            {...shared}
            purpose={form !== "deny" ? form : kind === "question" ? "decline" : kind === "gate" ? "bar" : form}
            onSend={(reason) => send({ decision: form === "deny" ? "deny" : "approve", reason })}
          />
        )}
      </div>
    );
  }

  const barred = actor && whyNotApprove(request, actor);
  const opener = (opens: Form, key: string, label: string): ReactNode => (
    <Button
      ref={left === opens ? takeFocus : undefined}
      variant={opens === "answer" ? "primary" : "plain"}
      data-key={key}
      disabled={busy}
      onClick={() => setForm(opens)}
    >
      {label}
    </Button>
  );
  return (
    <div className="grid grid-cols-1 gap-3">
      {barred && <Notice tone="warn">{barred}</Notice>}
      {failure}
      <div className="flex min-h-9.5 items-center gap-2 max-sm:*:grow">
        {kind === "question" && opener("answer", "a", "Answer…")}
        {kind !== "question" && !barred && (
          <ApproveButton data-key="a" busy={busy} onApprove={() => send({ decision: "approve" })}>
            Approve
          </ApproveButton>
        )}
        {opener("deny", "d", kind === "question" ? "Decline…" : "Deny…")}
        {kind === "call" && !barred && opener("edit", "e", "Edit…")}
      </div>
    </div>
  );
}

/** Tab then leads on from here. */
function focusInPlace(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
}
