import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { setQuery } from "@/components/ui/query";
import { SelectField } from "@/components/ui/select-field";
import { counted } from "@/server/receipt/figures";
import { MAX_TRIALS_PER_CASE } from "@/server/run/evals";
import type { Offer } from "./looks";

const LISTED_SUITES = 200;

export function StartDialog({ offer }: { offer?: Offer }): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const suites = useQuery(trpc.suites.list.queryOptions({ limit: LISTED_SUITES })).data?.items ?? [];
  async function send(form: FormData): Promise<void> {
    const text = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
    const { id } = await client.ablations.start.mutate({
      suite: text("suite") ?? "",
      harness: text("harness"),
      model: text("model"),
      trials: Number(text("trials")),
      maxUsd: text("maxUsd") === undefined ? undefined : Number(text("maxUsd")),
    });
    setQuery({ id });
    await cache.invalidateQueries(trpc.ablations.pathFilter());
  }
  if (suites.length === 0) return null;
  return (
    <FormDialog
      trigger={
        <Button variant={offer ? "plain" : "primary"} icon={<Play />}>
          {offer ? "Ablate again…" : "Start an ablation…"}
        </Button>
      }
      title="Switch each component off in turn"
      lead="The suite runs once with the whole version, and once more for each of its components. Trials cost what runs cost."
      action="Start"
      send={send}
    >
      <SelectField label="Suite" name="suite" defaultValue={offer?.suite}>
        {suites.map(({ name, cases }) => (
          <option key={name} value={name}>
            {name} ({counted(cases, "case")})
          </option>
        ))}
      </SelectField>
      <Field
        label="Model"
        name="model"
        defaultValue={offer?.model}
        placeholder="as written, or anthropic/MODEL"
        autoComplete="off"
      />
      <div className="grid grid-cols-2 items-start gap-3">
        <Field label="Harness version" name="harness" placeholder="current" autoComplete="off" />
        <Field
          label="Trials of each case"
          name="trials"
          type="number"
          required
          min={1}
          max={MAX_TRIALS_PER_CASE}
          defaultValue={1}
        />
        <Field label="Cap in USD" name="maxUsd" type="number" min={0.001} step="any" placeholder="none" />
      </div>
    </FormDialog>
  );
}
