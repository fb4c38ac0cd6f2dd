import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Choice } from "@/components/ui/choice";
import { Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Loaded } from "@/components/ui/states";
import { dateAndTime } from "@/components/ui/time";
import { Comparison } from "./comparison";
import type { EvalView } from "./looks";

/** Another eval of the same suite as the baseline. The first variant of each is compared. */
export function EarlierComparison({ view }: { view: EvalView }): ReactNode {
  const { evals } = useTRPC();
  const baselineId = useSearchParams().get("against") ?? undefined;
  const all = useQuery(evals.list.queryOptions({ project: view.projectId, suite: view.suite }));
  const compared = useQuery(
    evals.compare.queryOptions(
      { baselineId: baselineId ?? "", candidateId: view.id },
      { enabled: baselineId !== undefined },
    ),
  );
  const others = all.data?.items.filter(
    ({ id, purpose, status }) => id !== view.id && purpose === "measure" && status === "finished",
  );
  if (!others?.length && !baselineId) return null;
  const options = (others ?? []).map(({ id, labels, createdAt }) => [
    id,
    { label: `${labels[0]}, ${dateAndTime(createdAt)}` },
  ]);
  return (
    <Section
      title="Against another eval"
      note={view.labels.length > 1 && `${view.labels[0]}, over the one that you choose`}
    >
      <div className="grid grid-cols-1 gap-3">
        <Choice
          label="Baseline eval"
          any="Choose a baseline"
          className="max-w-96"
          value={baselineId}
          options={Object.fromEntries(options)}
          onChange={(against) => setQuery({ against })}
        />
        {baselineId && (
          <Loaded query={compared} what="the comparison" rows={2}>
            {(comparisons) => <Comparison comparisons={comparisons} isFinal />}
          </Loaded>
        )}
      </div>
    </Section>
  );
}
