import type { ComponentProps, ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "./button";
import { DialogActions } from "./dialog";
import { Notice } from "./notice";

interface Props extends Pick<ComponentProps<typeof Button>, "variant" | "icon" | "disabled"> {
  /** The words on the button that sends it. */
  action: string;
  close?: string;
  /** The mutation that `onSubmit` starts. While it is pending, the form is not sent again. */
  sending?: { isPending: boolean; error: unknown };
  onSubmit(form: FormData): void;
  children: ReactNode;
}

/** What a `Dialog` holds when it asks for something: the fields, why they were refused, and the buttons. */
export function DialogForm({ action, close, sending, onSubmit, children, ...button }: Props): ReactNode {
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending?.isPending) onSubmit(new FormData(event.currentTarget));
      }}
    >
      {children}
      {sending?.error ? <Notice tone="bad">{explain(sending.error)}</Notice> : null}
      <DialogActions close={close}>
        <Button type="submit" variant="primary" busy={sending?.isPending} {...button}>
          {action}
        </Button>
      </DialogActions>
    </form>
  );
}
