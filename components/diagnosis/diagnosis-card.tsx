import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/text";
import { counted } from "@/server/receipt/figures";
import { CAUSE_WORDS, describeLabeller, failureOf } from "@/server/run/diagnosis";
import type { RunState } from "@/server/run/state";
import { CorrectDialog } from "./correct-dialog";
import { CauseName, Citations, LabelledBy } from "./looks";
import { patternHref } from "./places";

type View = Outputs["diagnoses"]["get"];

/** Why the run failed. Nothing for one that did not. */
export function DiagnosisCard({ run }: { run: RunState }): ReactNode {
  return failureOf(run) && <Card key={run.head.seq} runId={run.runId} />;
}

function Card({ runId }: { runId: string }): ReactNode {
  const [{ diagnoses }, cache] = [useTRPC(), useQueryClient()];
  const [canCorrect, canLabel] = [useCan("reviewer"), useCan("author")];
  const { data: view, error } = useQuery(
    diagnoses.get.queryOptions(
      { runId },
      { refetchInterval: ({ state }) => (state.data?.labeller?.isAtWork ? POLL_MS : false) },
    ),
  );
  const onSuccess = (next: View): void => void cache.setQueryData(diagnoses.get.queryKey({ runId }), next);
  const label = useMutation(diagnoses.label.mutationOptions({ onSuccess }));
  const uncorrect = useMutation(diagnoses.uncorrect.mutationOptions({ onSuccess }));
  if (!view?.diagnosis) {
    return error && <p className="mb-5 text-sm text-muted">The diagnosis could not be loaded. {explain(error)}</p>;
  }

  const { diagnosis, labeller, replaces, runsAlike, projectId } = view;
  const { cause, summary, citations, labelledBy, patternKey, scope, fromRunId } = diagnosis;
  const isCorrected = labelledBy.kind === "person" && replaces.length > 0;
  const refusal = label.error ?? uncorrect.error;
  return (
    <section aria-label="Diagnosis" className="panel mb-5 divide-y">
      <div className="grid grid-cols-1 gap-1.5 px-3 py-2.5 text-sm">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h2 className="font-semibold">
            <CauseName cause={cause} />
          </h2>
          <LabelledBy by={labelledBy} />
          <div className="ml-auto flex flex-wrap gap-1">
            {canLabel && labeller && !isCorrected && (
              <Button
                variant="quiet"
                busy={label.isPending || labeller.isAtWork}
                onClick={() => label.mutate({ runId })}
              >
                Ask the labeller
              </Button>
            )}
            {canCorrect && isCorrected && (
              <Button variant="quiet" busy={uncorrect.isPending} onClick={() => uncorrect.mutate({ runId })}>
                Undo the correction
              </Button>
            )}
            {canCorrect && <CorrectDialog key={patternKey} diagnosis={diagnosis} onCorrected={onSuccess} />}
          </div>
        </div>
        <Prose text={summary} />
        <p className="flex flex-wrap gap-x-4 gap-y-1">
          <Link href={patternHref(patternKey, scope, projectId)} className="link">
            {runsAlike > 1 ? `${runsAlike} runs have this pattern` : "The first of its pattern"}
          </Link>
          {fromRunId && (
            <Link href={`/runs/${fromRunId}`} className="link">
              Where it happened
            </Link>
          )}
        </p>
        {labeller?.note && <Prose text={labeller.note} className="text-xs text-muted" />}
        {refusal && <Notice tone="bad">{explain(refusal)}</Notice>}
      </div>
      <Disclosure summary={counted(citations.length, "cited event")}>
        <div className="grid grid-cols-1 gap-2 px-3 py-2.5">
          <Citations runId={runId} citations={citations} />
          {replaces.map((earlier, index) => (
            <Prose
              key={index}
              text={`In place of "${CAUSE_WORDS[earlier.cause]}", ${describeLabeller(earlier.labelledBy)}: ${earlier.summary}`}
              className="text-xs text-muted"
            />
          ))}
        </div>
      </Disclosure>
    </section>
  );
}
