import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { SelectField } from "@/components/ui/select-field";
import { CAUSE_MEANINGS, CAUSE_WORDS, FINDINGS, type Cause } from "@/server/run/diagnosis";

type View = Outputs["diagnoses"]["get"];

export function CorrectDialog({
  diagnosis,
  onCorrected,
}: {
  diagnosis: NonNullable<View["diagnosis"]>;
  onCorrected(view: View): void;
}): ReactNode {
  const [open, setOpen] = useState(false);
  const [cause, setCause] = useState(diagnosis.cause);
  const [reason, setReason] = useState("");
  const [signature, setSignature] = useState(diagnosis.signature);
  const onSuccess = (view: View): void => {
    setOpen(false);
    onCorrected(view);
  };
  const correct = useMutation(useTRPC().diagnoses.correct.mutationOptions({ onSuccess }));
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={<Button variant="quiet">Correct…</Button>}
      title="Correct the diagnosis"
      lead="It then shows your name, and the change goes into the audit log."
    >
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          correct.mutate({ runId: diagnosis.runId, cause, reason, signature });
        }}
      >
        <SelectField
          label="Cause"
          hint={CAUSE_MEANINGS[cause]}
          value={cause}
          onChange={({ target }) => setCause(target.value as Cause)}
        >
          {FINDINGS.map((each) => (
            <option key={each} value={each}>
              {CAUSE_WORDS[each]}
            </option>
          ))}
        </SelectField>
        <Field label="What went wrong" required value={reason} onChange={({ target }) => setReason(target.value)} />
        <Field
          label="Signature"
          hint="Runs with the same cause and signature are one pattern."
          required
          value={signature}
          onChange={({ target }) => setSignature(target.value)}
        />
        {correct.error && <Notice tone="bad">{explain(correct.error)}</Notice>}
        <DialogActions>
          <Button type="submit" variant="primary" busy={correct.isPending}>
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
