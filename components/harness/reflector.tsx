import { useInfiniteQuery, useMutation, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { MoreButton } from "@/components/ui/more-button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { SelectField } from "@/components/ui/select-field";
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
  const [model, setModel] = useState(reflector?.model ?? "");
  const [after, setAfter] = useState(reflector?.after ?? "finish");
  const [usd, setUsd] = useState(String(reflector?.usd ?? 0.25));
  const onSuccess = (): Promise<void> => cache.invalidateQueries(trpc.playbook.pathFilter());
  const set = useMutation(trpc.playbook.setReflector.mutationOptions({ onSuccess }));
  const remove = useMutation(trpc.playbook.removeReflector.mutationOptions({ onSuccess }));
  const error = set.error ?? remove.error;
  return (
    <Section title="Reflector" note={reflector ? "On" : "Off"}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          set.mutate({ model, after, usd: Number(usd) });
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
            label="Looks back"
            value={after}
            onChange={({ target }) => setAfter(target.value as Reflector["after"])}
          >
            {Object.entries(WHEN).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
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
                {reflector ? "Change" : "Turn on"}
              </Button>
              {reflector && (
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
