import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { ModelJobForm } from "@/components/ui/model-job-form";
import { Section } from "@/components/ui/page";
import { DEFAULT_LABEL_USD, LABELLED_WORDS } from "@/server/run/diagnosis";

type Labeller = NonNullable<Outputs["diagnoses"]["overview"]["labeller"]>;

export function LabellerForm({ labeller }: { labeller: Labeller | null }): ReactNode {
  const [trpc, cache, can] = [useTRPC(), useQueryClient(), useCan("lead")];
  const onSuccess = (): Promise<void> => cache.invalidateQueries(trpc.diagnoses.pathFilter());
  const set = useMutation(trpc.diagnoses.setLabeller.mutationOptions({ onSuccess }));
  const remove = useMutation(trpc.diagnoses.removeLabeller.mutationOptions({ onSuccess }));
  return (
    <Section title="Labeller" note={labeller ? `On${labeller.scripted ? ", scripted" : ""}` : "Off"}>
      <p className="mb-3 text-muted">Rules diagnose every run for free. A model can also read the journal.</p>
      <ModelJobForm
        initial={{
          model: labeller?.model ?? "",
          when: labeller?.labels ?? "thin",
          usd: labeller?.usd ?? DEFAULT_LABEL_USD,
        }}
        isOn={labeller !== null}
        canEdit={can}
        whenLabel="Labels"
        whenWords={LABELLED_WORDS}
        set={{ ...set, mutate: ({ model, when, usd }) => set.mutate({ model, labels: when, usd }) }}
        remove={remove}
      />
    </Section>
  );
}
