import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { filterLook } from "@/components/ui/choice";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { STEP_WORDS, STEPS, type Step } from "@/server/run/lessons";
import { LessonRow } from "./lesson-row";
import type { Ladder } from "./looks";
import { StepEditor } from "./step-editor";

/** For a pattern of the project's own work. */
export function LadderPanel({ patternKey }: { patternKey: string }): ReactNode {
  const ladder = useQuery(useTRPC().lessons.ladder.queryOptions({ patternKey }));
  return (
    <Section title="Ladder" note="Each step holds the lesson more firmly.">
      <Loaded query={ladder} what="the ladder" rows={2}>
        {(data) => (
          <div className="grid grid-cols-1 gap-3">
            <Standing ladder={data} />
            <Steps ladder={data} />
            {data.lessons.length > 0 && (
              <ul aria-label="Adopted lessons" className="panel divide-y">
                {data.lessons.map((lesson) => (
                  <LessonRow key={lesson.id} lesson={lesson} />
                ))}
              </ul>
            )}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

interface Props {
  ladder: Ladder;
}

function Standing({ ladder: { patternKey, offer, sentence } }: Props): ReactNode {
  const [trpc, cache, isLead] = [useTRPC(), useQueryClient(), useCan("lead")];
  const dismiss = useMutation(
    trpc.lessons.dismiss.mutationOptions({ onSuccess: () => cache.invalidateQueries(trpc.lessons.pathFilter()) }),
  );
  const action = offer && isLead && (
    <Button variant="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate({ patternKey })}>
      Dismiss
    </Button>
  );
  return (
    <>
      <Notice tone={offer ? "accent" : "neutral"} action={action}>
        {sentence}
        {offer && ` Next step: ${STEP_WORDS[offer].title.toLowerCase()}.`}
      </Notice>
      {dismiss.error && <Notice tone="bad">{explain(dismiss.error)}</Notice>}
    </>
  );
}

function Steps({ ladder: { patternKey, offer, lessons, drafts } }: Props): ReactNode {
  // Undefined follows the offer, and null is closed.
  const [chosen, choose] = useState<Step | null>();
  const [edits, setEdits] = useState<Partial<Record<Step, string>>>({});
  const open = chosen === undefined ? offer : chosen;
  const adopted = (step: Step): string | undefined =>
    lessons.find((each) => each.isInForce && each.step === step)?.text;
  return (
    <div className="panel divide-y">
      <fieldset aria-label="Steps" className="flex min-w-0 flex-wrap gap-2 p-2">
        {STEPS.map((step, place) => (
          <button
            key={step}
            type="button"
            aria-pressed={step === open}
            className={`${filterLook(step === open)} flex items-center gap-1.5`}
            onClick={() => choose(step === open ? null : step)}
          >
            {adopted(step) === undefined ? (
              <span aria-hidden className="text-xs tabular-nums">
                {place + 1}
              </span>
            ) : (
              <Check aria-hidden className="size-3.5 text-good" />
            )}
            {STEP_WORDS[step].title}
            {adopted(step) !== undefined && <span className="sr-only">, adopted</span>}
          </button>
        ))}
      </fieldset>
      {open && (
        <StepEditor
          key={open}
          patternKey={patternKey}
          step={open}
          text={edits[open] ?? (open === "policy" ? undefined : adopted(open)) ?? drafts[open]}
          onEdit={(text) => {
            choose(open);
            setEdits((all) => ({ ...all, [open]: text }));
          }}
          onAdopted={() => choose(undefined)}
        />
      )}
    </div>
  );
}
