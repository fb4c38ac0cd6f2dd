import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { DEFAULT_CANARY, MAX_CANARY_RUNS, MAX_CANARY_SHARE, type CanaryTerms } from "@/server/run/canary";

export const CANARY_LEAD = "It is rolled back by itself if its runs do worse than those beside it.";

export function CanaryFields(): ReactNode {
  const { share, runs, onceHeld } = DEFAULT_CANARY;
  const whole = { type: "number", required: true, min: 1 };
  return (
    <div className="grid grid-cols-2 items-start gap-3">
      <Field label="Share in %" name="share" {...whole} max={MAX_CANARY_SHARE} defaultValue={share} />
      <Field label="Runs on each side" name="runs" {...whole} max={MAX_CANARY_RUNS} defaultValue={runs} />
      <div className="col-span-2">
        <SelectField label="Once it has held" name="onceHeld" defaultValue={onceHeld}>
          <option value="wait">Ask a person in the inbox</option>
          <option value="activate">Make it current by itself</option>
        </SelectField>
      </div>
    </div>
  );
}

export function canaryTermsIn(form: FormData): CanaryTerms {
  const onceHeld = form.get("onceHeld") === "activate" ? "activate" : "wait";
  return { share: Number(form.get("share")), runs: Number(form.get("runs")), onceHeld };
}
