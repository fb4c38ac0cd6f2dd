import type { ReactNode } from "react";
import { DialogActions } from "@/components/ui/dialog";
import { Field, takeFocus } from "@/components/ui/field";

export function ShownSecret({ secret }: { secret: string }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-4">
      <Field
        ref={takeFocus}
        label="Signing secret"
        hint="Copy it now: it cannot be shown again. Give it to a Standard Webhooks library to verify each message."
        readOnly
        value={secret}
        onFocus={(event) => event.target.select()}
      />
      <DialogActions close="Done">{null}</DialogActions>
    </div>
  );
}
