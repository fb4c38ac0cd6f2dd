import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { ReasonField } from "@/components/ui/field";
import { MAX_MESSAGE_CHARACTERS } from "@/server/run/control";
import type { RunState } from "@/server/run/state";

export function MessageDialog({ run: { runId, messages } }: { run: RunState }): ReactNode {
  const [open, setOpen] = useState(false);
  const [message, setMessage] = useState("");
  // How many the journal will hold once it has every message sent from here.
  const [expected, setExpected] = useState(0);
  const send = useMutation(useTRPC().runs.message.mutationOptions());
  const submit = (): void => {
    const count = Math.max(expected, messages.length) + 1;
    const onSuccess = (): void => {
      setExpected(count);
      setMessage("");
      setOpen(false);
    };
    send.mutate({ runId, message }, { onSuccess });
  };
  return (
    <>
      <Dialog
        open={open}
        onOpenChange={setOpen}
        trigger={<Button icon={<MessageSquare />}>Message…</Button>}
        title="Message the agent"
        lead="It reads this in its next request. A message changes no rule, and is kept on the receipt."
      >
        <DialogForm action="Send" sending={send} onSubmit={submit}>
          <ReasonField
            label="Message"
            rows={5}
            maxLength={MAX_MESSAGE_CHARACTERS}
            value={message}
            onChange={(event) => setMessage(event.target.value)}
          />
        </DialogForm>
      </Dialog>
      {messages.length < expected && (
        <output className="order-last text-sm text-muted">Sent. It joins the trace after the step in hand.</output>
      )}
    </>
  );
}
