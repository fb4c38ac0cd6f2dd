import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import type { Endpoint } from "./looks";
import { ShownSecret } from "./shown-secret";
import { useRefresh } from "./use-refresh";

export function RotateDialog({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const lead =
    "For a while, messages carry a signature with each secret, so the receiver refuses none as it changes over.";
  return (
    <Dialog trigger={<Button>Rotate</Button>} title={`Rotate the secret of ${endpoint.name}`} lead={lead}>
      <RotateForm id={endpoint.id} />
    </Dialog>
  );
}

function RotateForm({ id }: { id: string }): ReactNode {
  const [hours, setHours] = useState("24");
  const rotate = useMutation(useTRPC().webhooks.rotateSecret.mutationOptions({ gcTime: 0, onSettled: useRefresh() }));
  if (rotate.data) return <ShownSecret secret={rotate.data.secret} />;
  return (
    <DialogForm
      action="Rotate secret"
      sending={rotate}
      onSubmit={() => rotate.mutate({ id, overlapHours: Number(hours) })}
    >
      <Field
        label="Hours that the old secret still signs"
        hint="Give 0 if it has leaked."
        type="number"
        required
        min={0}
        value={hours}
        onChange={(event) => setHours(event.target.value)}
      />
    </DialogForm>
  );
}
