import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Dialog, DialogActions } from "./dialog";
import { DialogForm } from "./dialog-form";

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
        <DialogForm action={action} sending={sending} onSubmit={(form) => sending.mutate(form)}>
          {children}
        </DialogForm>
      )}
    </Dialog>
  );
}
