import { useInfiniteQuery, useMutation, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { ModelJobForm } from "@/components/ui/model-job-form";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { counted, formatUsd } from "@/server/receipt/figures";

type Reflector = NonNullable<Outputs["playbook"]["get"]["reflector"]>;

const WHEN: Record<Reflector["after"], string> = {
  finish: "When a run ends",
  review: "After its review",
  request: "Only on request",
};

export function ReflectorForm({ reflector }: { reflector: Reflector | null }): ReactNode {
  const [trpc, cache, can] = [useTRPC(), useQueryClient(), useCan("lead")];
  const onSuccess = (): Promise<void> => cache.invalidateQueries(trpc.playbook.pathFilter());
  const set = useMutation(trpc.playbook.setReflector.mutationOptions({ onSuccess }));
  const remove = useMutation(trpc.playbook.removeReflector.mutationOptions({ onSuccess }));
  return (
    <Section title="Reflector" note={reflector ? "On" : "Off"}>
      <ModelJobForm
        initial={{ model: reflector?.model ?? "", when: reflector?.after ?? "finish", usd: reflector?.usd ?? 0.25 }}
        isOn={reflector !== null}
        canEdit={can}
        whenLabel="Looks back"
        whenWords={WHEN}
        set={{ ...set, mutate: ({ model, when, usd }) => set.mutate({ model, after: when, usd }) }}
        remove={remove}
      />
    </Section>
  );
}

export function Reflections(): ReactNode {
  const reflections = useInfiniteQuery(
    useTRPC().playbook.reflections.infiniteQueryOptions(
      { limit: 5 },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  return (
    <Section title="Reflections">
      <Loaded query={reflections} what="the reflections" rows={1}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className="text-muted">None yet.</p>
          ) : (
            <ol className="grid grid-cols-1 gap-2">
              {pages
                .flatMap(({ items }) => items)
                .map(({ runId, state, edits, note, model, usd, at }) => (
                  <li key={runId} className="grid grid-cols-1">
                    <Link href={`/runs/${runId}`} className="truncate hover:underline">
                      {runId}
                    </Link>
                    <span className="text-xs text-muted">
                      {state === "done" ? counted(edits.length, "edit") : state}
                      {model && `, ${formatUsd(usd)}`}, <TimeAgo at={at} />
                    </span>
                    {note && <Prose text={note} className="text-xs text-muted" />}
                  </li>
                ))}
            </ol>
          )
        }
      </Loaded>
      <MoreButton query={reflections}>Show earlier ones</MoreButton>
    </Section>
  );
}
