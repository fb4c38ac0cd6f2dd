import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { SelectField } from "@/components/ui/select-field";
import { DEFAULT_LABEL_USD, LABELLED_WORDS } from "@/server/run/diagnosis";

type Labeller = NonNullable<Outputs["diagnoses"]["overview"]["labeller"]>;

export function LabellerForm({ labeller }: { labeller: Labeller | null }): ReactNode {
  const [trpc, cache, can] = [useTRPC(), useQueryClient(), useCan("lead")];
  const [model, setModel] = useState(labeller?.model ?? "");
  const [labels, setLabels] = useState(labeller?.labels ?? "thin");
  const [usd, setUsd] = useState(String(labeller?.usd ?? DEFAULT_LABEL_USD));
  const onSuccess = (): Promise<void> => cache.invalidateQueries(trpc.diagnoses.pathFilter());
  const set = useMutation(trpc.diagnoses.setLabeller.mutationOptions({ onSuccess }));
  const remove = useMutation(trpc.diagnoses.removeLabeller.mutationOptions({ onSuccess }));
  const error = set.error ?? remove.error;
  return (
    <Section title="Labeller" note={labeller ? `On${labeller.scripted ? ", scripted" : ""}` : "Off"}>
      <p className="mb-3 text-muted">Rules diagnose every run for free. A model can also read the journal.</p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          set.mutate({ model, labels, usd: Number(usd) });
        }}
      >
        <fieldset disabled={!can} className="grid grid-cols-1 gap-3">
          <Field
            label="Model"
            placeholder="provider/name"
            required
            value={model}
            onChange={({ target }) => setModel(target.value)}
          />
          <SelectField
            label="Labels"
            value={labels}
            onChange={({ target }) => setLabels(target.value as Labeller["labels"])}
          >
            {Object.entries(LABELLED_WORDS).map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </SelectField>
          <Field
            label="Most for one run, in USD"
            type="number"
            step="any"
            min={0}
            required
            value={usd}
            onChange={({ target }) => setUsd(target.value)}
          />
          {error && <Notice tone="bad">{explain(error)}</Notice>}
          {can && (
            <div className="flex gap-2">
              <Button type="submit" busy={set.isPending}>
                {labeller ? "Change" : "Turn on"}
              </Button>
              {labeller && (
                <Button variant="quiet" busy={remove.isPending} onClick={() => remove.mutate()}>
                  Turn off
                </Button>
              )}
            </div>
          )}
        </fieldset>
      </form>
    </Section>
  );
}
