import { useState, useSyncExternalStore, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

const neverChanges = (): (() => void) => () => {};

/** `send` ends by leaving the page, so the form stays busy unless it fails. */
export function AccountForm({
  action,
  send,
  children,
}: {
  action: string;
  send(form: FormData): Promise<void>;
  children: ReactNode;
}): ReactNode {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  // Until the script runs, the browser would send the form itself.
  const ready = useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
  return (
    <form
      method="post"
      className="grid gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        setState({ busy: true });
        send(new FormData(event.currentTarget)).catch((error: unknown) => setState({ busy: false, error }));
      }}
    >
      {children}
      {state.error !== undefined && <Notice tone="bad">{explain(state.error)}</Notice>}
      <Button type="submit" variant="primary" className="sm:h-9" disabled={!ready} busy={state.busy}>
        {action}
      </Button>
    </form>
  );
}
