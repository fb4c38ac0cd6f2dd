import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { Notice } from "./notice";

interface Props {
  trigger: ReactNode;
  title: string;
  lead: string;
  action: string;
  onConfirm(): unknown;
}

/** Asks before something is lost. A refusal is shown in the dialog, which then stays open. */
export function Confirm({ action, onConfirm, ...words }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const doing = useMutation({ mutationFn: async () => onConfirm(), onSuccess: () => setOpen(false) });
  const toggle = (next: boolean): void => {
    doing.reset();
    setOpen(next);
  };
  return (
    <Dialog {...words} open={open} onOpenChange={toggle}>
      <div className="grid gap-4">
        {doing.error && <Notice tone="bad">{explain(doing.error)}</Notice>}
        <DialogActions>
          <Button variant="danger" busy={doing.isPending} onClick={() => doing.mutate()}>
            {action}
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
