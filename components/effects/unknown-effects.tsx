import { CircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { FirstFew } from "@/components/ui/first-few";
import { Section } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import type { Effect } from "@/server/run/effects";

const GIST_CHARACTERS = 120;

export function EffectsToSettle({ effects }: { effects: Pick<Effect, "id" | "tool" | "args">[] }): ReactNode {
  if (effects.length === 0) return null;
  return (
    <Section title="Unknown effects" count={effects.length} note="Belay cannot tell whether these took place.">
      <div className="panel divide-y border-warn/40">
        <FirstFew items={effects} noun="effect">
          {({ id, tool, args }) => (
            <div key={id} className="flex items-center gap-2.5 px-3 py-2 text-sm">
              <CircleQuestionMark className="text-warn" />
              <div className="min-w-0 grow">
                <p>
                  <span className="font-medium">{oneLine(tool)}</span>{" "}
                  <Code text={oneLine(gistOf(tool, args), GIST_CHARACTERS)} className="text-muted" />
                </p>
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
