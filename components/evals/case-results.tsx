import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { Prose } from "@/components/ui/text";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { SPLIT_WORDS } from "@/server/run/evals";
import { TRIAL_STATE, type EvalView } from "./looks";

type Result = EvalView["cases"][number];

export function CaseResults({ view }: { view: EvalView }): ReactNode {
  const shown = Object.entries(TRIAL_STATE).filter(([state]) => view.states[state as keyof typeof TRIAL_STATE] > 0);
  return (
    <>
      <ul aria-label="Results by case" className="panel divide-y text-sm">
        {view.cases.map((result) => (
          <CaseRow key={result.id} result={result} labels={view.labels} />
        ))}
      </ul>
      <p className="mt-2 flex flex-wrap gap-x-4 gap-y-1">
        {shown.map(([state, look]) => (
          <StatusText key={state} {...look} />
        ))}
      </p>
    </>
  );
}

function CaseRow({ result, labels }: { result: Result; labels: string[] }): ReactNode {
  const { name, kind, split, proved, problem, runs } = result;
  const hasEnded = runs.every(({ state }) => state !== "waiting" && state !== "running");
  const remark =
    proved === undefined ? runs.find(({ state, detail }) => state !== "passed" && detail)?.detail : hasEnded && problem;
  return (
    <li className="flex flex-wrap items-start justify-between gap-x-6 gap-y-2 px-4 py-2.5">
      <div className="min-w-0 grow basis-64">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{name}</span>
          <span className="text-xs text-muted">
            {kind} · {SPLIT_WORDS[split]}
          </span>
          {proved !== undefined && hasEnded && (
            <StatusText {...TRIAL_STATE[proved ? "passed" : "failed"]} label={proved ? "Proved" : "Not proved"} />
          )}
        </p>
        {remark && <Prose text={remark} className="text-xs text-muted" />}
      </div>
      <div className="grid gap-1">
        {labels.map((label, place) => (
          <div key={label} className="flex flex-wrap items-center gap-1 sm:justify-end">
            {labels.length > 1 && (
              <span className="mr-1 text-xs text-muted max-sm:order-last max-sm:ml-1">{label}</span>
            )}
            {runs
              .filter(({ variant }) => variant === place)
              .map((trial, index) => (
                <TrialMark key={index} trial={trial} name={`${name}, ${label}, trial ${index + 1}`} />
              ))}
          </div>
        ))}
      </div>
    </li>
  );
}

function TrialMark({ trial: { state, runId }, name }: { trial: Result["runs"][number]; name: string }): ReactNode {
  const { label, tone, icon: Icon } = TRIAL_STATE[state];
  const look = clsx("grid size-6 place-items-center rounded border", TONE_SURFACE[tone], TONE_TEXT[tone]);
  const mark = (
    <>
      <Icon className="size-3.5" />
      <span className="sr-only">{`${name}: ${label}`}</span>
    </>
  );
  return runId ? (
    <Link
      href={`/runs/${runId}`}
      prefetch={false}
      title={label}
      className={clsx(look, "relative hover:border-current")}
    >
      {mark}
    </Link>
  ) : (
    <span title={label} className={clsx(look, "relative")}>
      {mark}
    </span>
  );
}
