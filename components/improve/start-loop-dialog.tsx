import { Sprout } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useCan } from "@/components/access/use-can";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { MAX_TRIALS_PER_CASE } from "@/server/run/evals";
import {
  DEFAULT_LOOKS,
  DEFAULT_LOOP_TRIALS,
  DEFAULT_PROPOSALS,
  DEFAULT_ROUNDS,
  heldOutNeeded,
  MAX_LOOKS,
  MAX_PROPOSALS,
  MAX_ROUNDS,
} from "@/server/run/improvements";
import { loopHref } from "./places";

const COUNT = { type: "number", required: true, min: 1 };

/** The first of `suites` is chosen to begin with. */
export function StartLoopDialog({ suites, variant }: { suites: string[]; variant?: "primary" }): ReactNode {
  const [client, router, can] = [useTRPCClient(), useRouter(), useCan("lead")];
  if (!can || suites.length === 0) return null;
  async function send(form: FormData): Promise<void> {
    const text = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
    const number = (name: string): number | undefined => (text(name) === undefined ? undefined : Number(text(name)));
    const { id } = await client.improvements.start.mutate({
      suite: String(form.get("suite")),
      proposer: text("proposer"),
      model: text("model"),
      rounds: number("rounds"),
      proposals: number("proposals"),
      looks: number("looks"),
      trials: number("trials"),
      maxUsd: number("maxUsd"),
      maxTrials: number("maxTrials"),
    });
    router.push(loopHref(id));
  }
  return (
    <FormDialog
      trigger={
        <Button variant={variant} icon={<Sprout />}>
          Improve the harness…
        </Button>
      }
      title="Start an improvement loop"
      lead="A model reads failed trials and proposes changes. Each is measured, and only a person promotes one. Trials cost what runs cost."
      action="Start the loop"
      wide
      send={send}
    >
      <SelectField label="Suite" name="suite" defaultValue={suites[0]}>
        {suites.map((suite) => (
          <option key={suite} value={suite}>
            {suite}
          </option>
        ))}
      </SelectField>
      <div className="grid grid-cols-1 items-start gap-3 sm:grid-cols-2">
        <Field label="Agent’s model" name="model" placeholder="as each case names it" autoComplete="off" />
        <Field
          label="Proposer’s model"
          name="proposer"
          placeholder="anthropic/MODEL"
          hint="It may be a cheaper one. By default it is the agent’s."
          autoComplete="off"
        />
      </div>
      <fieldset className="grid min-w-0 grid-cols-2 items-start gap-3 rounded-lg border p-3 sm:grid-cols-3">
        <legend className="px-1 text-xs font-medium text-muted">Budget</legend>
        <Field label="Rounds" name="rounds" {...COUNT} max={MAX_ROUNDS} defaultValue={DEFAULT_ROUNDS} />
        <Field
          label="Proposals each"
          name="proposals"
          {...COUNT}
          max={MAX_PROPOSALS}
          defaultValue={DEFAULT_PROPOSALS}
        />
        <Field
          label="Trials a case"
          name="trials"
          {...COUNT}
          max={MAX_TRIALS_PER_CASE}
          defaultValue={DEFAULT_LOOP_TRIALS}
        />
        <Field label="Held-out looks" name="looks" {...COUNT} max={MAX_LOOKS} defaultValue={DEFAULT_LOOKS} />
        <Field label="Cap in USD" name="maxUsd" type="number" min={0.001} step="any" placeholder="none" />
        <Field label="Cap in trials" name="maxTrials" type="number" min={1} placeholder="none" />
        <p className="col-span-full text-xs text-muted">
          A look is one proposal tried on the held-out cases. One look needs {heldOutNeeded(1)} of them, and{" "}
          {DEFAULT_LOOKS} need {heldOutNeeded(DEFAULT_LOOKS)}.
        </p>
      </fieldset>
    </FormDialog>
  );
}
