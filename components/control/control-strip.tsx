import { useMutation } from "@tanstack/react-query";
import { GitFork, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { CancelRun } from "@/components/approvals/cancel-run";
import { RegressionButton } from "@/components/evals/regression-button";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { hasAgent } from "@/server/run/outside";
import { reopeningBudget } from "@/server/run/raise";
import type { RunState } from "@/server/run/state";
import { ForkDialog } from "./fork-dialog";
import { MessageDialog } from "./message-dialog";
import { RaiseDialog } from "./raise-dialog";

/** What a person can do to the run as it stands, and nothing else. */
export function ControlStrip({ run, onReopened }: { run: RunState; onReopened(): void }): ReactNode {
  const { runId, finished } = run;
  // A hold is lifted on the board, and the run can be paused by itself meanwhile.
  const isPaused = run.paused !== null && !run.paused.hold;
  const [canHalt, canSteer] = [useCan("reviewer"), useCan("author")];
  if (!canHalt || (finished && (run.rollback || run.trial || run.parent || run.workflow || !canSteer))) return null;
  return (
    <fieldset aria-label="Controls" className="mb-5 flex min-w-0 flex-wrap items-center gap-2">
      {!finished && <PauseOrResume key={String(isPaused)} runId={runId} isPaused={isPaused} />}
      {canSteer && !finished && hasAgent(run) && <MessageDialog run={run} />}
      {canSteer && (!finished || reopeningBudget(run)) && !run.parent && !run.contest && !run.workflow && (
        <RaiseDialog run={run} onReopened={onReopened} />
      )}
      {canSteer && !run.rollback && !run.trial && !run.parent && !run.workflow && (
        <ForkDialog runId={runId} trigger={<Button icon={<GitFork />}>Fork…</Button>} />
      )}
      {canSteer && finished && (hasAgent(run) || run.attested) && <RegressionButton runId={runId} />}
      {!finished && <CancelRun runId={runId} />}
    </fieldset>
  );
}

/** Its key starts it afresh once the journal shows the change. */
function PauseOrResume({ runId, isPaused }: { runId: string; isPaused: boolean }): ReactNode {
  const { runs } = useTRPC();
  const pause = useMutation(runs.pause.mutationOptions());
  const resume = useMutation(runs.resume.mutationOptions({ onSuccess: () => pause.reset() }));
  const error = pause.error ?? resume.error;
  return (
    <>
      {isPaused || pause.isSuccess ? (
        <Button
          variant={isPaused ? "primary" : "plain"}
          icon={<Play />}
          busy={resume.isPending}
          onClick={() => resume.mutate({ runId })}
        >
          {isPaused ? "Resume" : "Do not pause"}
        </Button>
      ) : (
        <Button icon={<Pause />} busy={pause.isPending} onClick={() => pause.mutate({ runId })}>
          Pause
        </Button>
      )}
      {pause.isSuccess && <output className="order-last text-sm text-muted">It pauses after the step in hand.</output>}
      {error && (
        <div className="order-last w-full">
          <Notice tone="bad">{explain(error)}</Notice>
        </div>
      )}
    </>
  );
}
