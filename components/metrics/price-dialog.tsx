import { useMutation, useQueryClient } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import { formatUsd } from "@/server/receipt/figures";

export function PriceDialog({ usd }: { usd: number }): ReactNode {
  const [open, setOpen] = useState(false);
  const [trpc, queryClient, canSet] = [useTRPC(), useQueryClient(), useCan("lead")];
  const save = useMutation(
    trpc.metrics.setReviewPrice.mutationOptions({
      async onSuccess() {
        await queryClient.invalidateQueries(trpc.metrics.pathFilter());
        setOpen(false);
      },
    }),
  );
  const label = `Review minute: ${formatUsd(usd)}`;
  if (!canSet) return <span className="text-sm text-muted">{label}</span>;
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={<Button icon={<SlidersHorizontal />}>{label}</Button>}
      title="Price of a review minute"
      lead="It turns review time into cost, for the whole organisation and for past runs too."
    >
      <DialogForm action="Save" sending={save} onSubmit={(form) => save.mutate({ usd: Number(form.get("usd")) })}>
        <Field label="USD a minute" name="usd" type="number" required min={0} step="any" defaultValue={usd} />
      </DialogForm>
    </Dialog>
  );
}
