import { Play, Plus, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { ACP_PRESETS } from "@/server/contract/agent";
import {
  BUILT_IN,
  DEFAULT_EVAL_CONCURRENCY,
  MAX_EVAL_CONCURRENCY,
  MAX_TRIALS_PER_CASE,
  SPLIT_WORDS,
} from "@/server/run/evals";
import { SPLITS } from "@/server/run/trial";

export function StartDialog({ suite }: { suite: string }): ReactNode {
  const [client, router] = [useTRPCClient(), useRouter()];
  const [isComparing, setComparing] = useState(false);
  async function send(form: FormData): Promise<void> {
    const text = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
    const variants = (isComparing ? [0, 1] : [0]).map((place) => ({
      model: text(`model-${place}`),
      agent: text(`agent-${place}`),
      harness: text(`harness-${place}`),
    }));
    const { id } = await client.evals.start.mutate({
      suite,
      variants,
      split: SPLITS.find((split) => split === text("split")),
      trials: Number(text("trials")),
      concurrency: Number(text("concurrency")),
      maxUsd: text("maxUsd") === undefined ? undefined : Number(text("maxUsd")),
    });
    router.push(`/evals/${id}`);
  }
  return (
    <FormDialog
      trigger={
        <Button variant="primary" icon={<Play />}>
          Start an eval…
        </Button>
      }
      title={`Measure ${suite}`}
      lead="Trials are real runs and cost what runs cost. They send no effect, and ask nobody."
      action="Start"
      send={send}
    >
      <VariantFields place={0} legend={isComparing ? "Baseline" : "What to measure"} />
      {isComparing && <VariantFields place={1} legend="Compared with it" />}
      <Button
        variant="quiet"
        className="justify-self-start"
        icon={isComparing ? <X /> : <Plus />}
        onClick={() => setComparing(!isComparing)}
      >
        {isComparing ? "Do not compare" : "Compare with another"}
      </Button>
      <div className="grid grid-cols-2 items-start gap-3">
        <Field
          label="Trials of each case"
          name="trials"
          type="number"
          required
          min={1}
          max={MAX_TRIALS_PER_CASE}
          defaultValue={3}
        />
        <SelectField label="Cases" name="split">
          <option value="">all</option>
          {SPLITS.map((split) => (
            <option key={split} value={split}>
              {SPLIT_WORDS[split]}
            </option>
          ))}
        </SelectField>
        <Field
          label="Trials at once"
          name="concurrency"
          type="number"
          required
          min={1}
          max={MAX_EVAL_CONCURRENCY}
          defaultValue={DEFAULT_EVAL_CONCURRENCY}
        />
        <Field label="Cap in USD" name="maxUsd" type="number" min={0.001} step="any" placeholder="none" />
      </div>
    </FormDialog>
  );
}

function VariantFields({ place, legend }: { place: number; legend: string }): ReactNode {
  return (
    <fieldset className="grid min-w-0 grid-cols-2 items-start gap-3 rounded-lg border p-3">
      <legend className="px-1 text-xs font-medium text-muted">{legend}</legend>
      <div className="col-span-2">
        <Field label="Model" name={`model-${place}`} placeholder="as written, or anthropic/MODEL" autoComplete="off" />
      </div>
      <SelectField label="Agent" name={`agent-${place}`}>
        <option value="">as written</option>
        {[BUILT_IN, ...ACP_PRESETS].map((agent) => (
          <option key={agent}>{agent}</option>
        ))}
      </SelectField>
      <Field label="Harness version" name={`harness-${place}`} placeholder="current" autoComplete="off" />
    </fieldset>
  );
}
