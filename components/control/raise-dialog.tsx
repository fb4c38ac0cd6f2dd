import { useMutation } from "@tanstack/react-query";
import { Gauge } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import type { Budget } from "@/server/contract/contract";
import { reopeningBudget } from "@/server/run/raise";
import type { RunState } from "@/server/run/state";

const LABELS: Record<keyof Budget, string> = {
  attempts: "Attempts",
  turns: "Turns",
  minutes: "Minutes",
  usd: "US dollars",
  stalledAttempts: "Stalled attempts",
  deletedFiles: "Deleted files",
};

export function RaiseDialog({ run, onReopened }: { run: RunState; onReopened(): void }): ReactNode {
  const { runId, contract } = run;
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState<Partial<Record<keyof Budget, string>>>({});
  const raise = useMutation(
    useTRPC().runs.raise.mutationOptions({
      onSuccess: ({ reopened }) => {
        setTyped({});
        setOpen(false);
        if (reopened) onReopened();
      },
    }),
  );
  const spent = reopeningBudget(run);
  const limited = (Object.keys(LABELS) as (keyof Budget)[]).filter((name) => contract.budget[name] !== undefined);
  const totals = Object.entries(typed).filter(([, total]) => total.trim() !== "");
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={<Button icon={<Gauge />}>{spent ? "Raise and go on…" : "Raise…"}</Button>}
      title="Raise a budget"
      lead={`Give the new totals, and leave the rest empty.${spent ? " The run goes on from its last checkpoint." : ""}`}
    >
      <DialogForm
        action="Raise"
        disabled={totals.length === 0}
        sending={raise}
        onSubmit={() => raise.mutate({ runId, ...Object.fromEntries(totals) })}
      >
        <div className="grid grid-cols-2 gap-3">
          {limited.map((name) => (
            <Field
              key={name}
              label={LABELS[name]}
              hint={`Now ${contract.budget[name]}${name === spent ? ", which ended the run" : ""}`}
              required={name === spent}
              autoComplete="off"
              value={typed[name] ?? ""}
              onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
            />
          ))}
        </div>
      </DialogForm>
    </Dialog>
  );
}
