import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";

interface Props<Result> {
  trigger: ReactNode;
  title: string;
  lead: string;
  action: string;
  wide?: boolean;
  send(form: FormData): Promise<Result>;
  /** Takes the form's place once it is sent. Without it, the dialog closes. */
  show?(result: Result): ReactNode;
  children: ReactNode;
}

export function FormDialog<Result>({ action, send, show, children, ...words }: Props<Result>): ReactNode {
  const [open, setOpen] = useState(false);
  // The result may hold a secret, which no cache is to keep.
  const sending = useMutation({ mutationFn: send, gcTime: 0, onSuccess: () => setOpen(show !== undefined) });
  const toggle = (next: boolean): void => {
    // Closing now would lose a secret that is shown only once.
    if (sending.isPending) return;
    sending.reset();
    setOpen(next);
  };
  return (
    <Dialog {...words} open={open} onOpenChange={toggle}>
      {sending.isSuccess && show ? (
        <div className="grid grid-cols-1 gap-4">
          {show(sending.data)}
          <DialogActions close="Done">{null}</DialogActions>
        </div>
      ) : (
        <form
          className="grid grid-cols-1 gap-4"
          onSubmit={(event) => {
            event.preventDefault();
            if (!sending.isPending) sending.mutate(new FormData(event.currentTarget));
          }}
        >
          {children}
          {sending.error && <Notice tone="bad">{explain(sending.error)}</Notice>}
          <DialogActions>
            <Button type="submit" variant="primary" busy={sending.isPending}>
              {action}
            </Button>
          </DialogActions>
        </form>
      )}
    </Dialog>
  );
}
