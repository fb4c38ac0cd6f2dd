import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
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
    if (!send.isPending) send.mutate({ runId, message }, { onSuccess });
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
        <form
          className="grid gap-4"
          onSubmit={(event) => {
            event.preventDefault();
            submit();
          }}
        >
          <ReasonField
            label="Message"
            rows={5}
            maxLength={MAX_MESSAGE_CHARACTERS}
            value={message}
            onChange={(event) => setMessage(event.target.value)}
          />
          {send.error && <Notice tone="bad">{explain(send.error)}</Notice>}
          <DialogActions>
            <Button type="submit" variant="primary" busy={send.isPending}>
              Send
            </Button>
          </DialogActions>
        </form>
      </Dialog>
      {messages.length < expected && (
        <output className="order-last text-sm text-muted">Sent. It joins the trace after the step in hand.</output>
      )}
    </>
  );
}
