import { useQuery } from "@tanstack/react-query";
import { CircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { ButtonLink } from "@/components/ui/button";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import type { Effect } from "@/server/run/effects";

const MAX_LISTED = 200;
const GIST_CHARACTERS = 120;

/** Every effect that needs a person, for the top of the inbox. It takes no room when there is none. */
export function UnknownEffects(): ReactNode {
  const { data, error } = useQuery(
    useTRPC().effects.list.queryOptions({ limit: MAX_LISTED }, { refetchInterval: POLL_MS, gcTime: 0 }),
  );
  if (data) return <EffectsToSettle effects={data.items.toReversed()} />;
  return error && <Notice tone="bad">Could not load the effects that need a person. {explain(error)}</Notice>;
}

export function EffectsToSettle({
  effects,
}: {
  effects: (Pick<Effect, "id" | "tool" | "args"> & { runName?: string })[];
}): ReactNode {
  if (effects.length === 0) return null;
  return (
    <Section title="Unknown effects" count={effects.length} note="Belay cannot tell whether these took place.">
      <div className="panel divide-y border-warn/40">
        <FirstFew items={effects} noun="effect">
          {({ id, tool, args, runName }) => (
            <div key={id} className="flex items-center gap-2.5 px-3 py-2 text-sm">
              <CircleQuestionMark className="text-warn" />
              <div className="min-w-0 grow">
                <p>
                  <span className="font-medium">{oneLine(tool)}</span>{" "}
                  <Code text={oneLine(gistOf(tool, args), GIST_CHARACTERS)} className="text-muted" />
                </p>
                {runName && <p className="truncate text-xs text-muted">{oneLine(runName)}</p>}
              </div>
              <ButtonLink href={`/effects/${id}`} prefetch={false}>
                Settle<span className="sr-only"> {oneLine(tool)}</span>
              </ButtonLink>
            </div>
          )}
        </FirstFew>
      </div>
    </Section>
  );
}
