import { Repeat, Trophy } from "lucide-react";
import type { ReactNode } from "react";
import { RunDiff } from "@/components/diff/run-diff";
import { RulingRows } from "@/components/evidence/ruling-row";
import { VerificationRows } from "@/components/evidence/verification-rows";
import { Badge, StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Empty } from "@/components/ui/states";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { attemptsOf, type Attempt } from "@/server/run/attempts";
import { describeProgress } from "@/server/run/progress";
import type { RunState } from "@/server/run/state";

/** Each attempt with what Belay measured, its evidence and its diff from the base. */
export function AttemptsTab({ run }: { run: RunState }): ReactNode {
  const attempts = attemptsOf(run);
  if (attempts.length === 0) {
    return (
      <Empty icon={Repeat} title={run.finished ? "No attempt was made" : "No attempt has started yet"}>
        Each attempt is listed here with its progress, its evidence and its changes.
      </Empty>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-4">
      {attempts.map((attempt) => (
        <AttemptCard key={attempt.attempt} run={run} attempt={attempt} hasRivals={attempts.length > 1} />
      ))}
    </div>
  );
}

function AttemptCard({
  run,
  attempt: each,
  hasRivals,
}: {
  run: RunState;
  attempt: Attempt;
  hasRivals: boolean;
}): ReactNode {
  const { attempt, tree, verdict, progress, improved, best, verification } = each;
  const { runId, contract, base } = run;
  const unverified = run.finished ? VERDICT.stopped : RUN_STATUS.running;
  const trend = attempt === 1 ? "" : improved ? " The best so far." : " No better than an earlier attempt.";
  return (
    <section aria-label={`Attempt ${attempt}`} className="panel divide-y">
      <header className="grid grid-cols-1 gap-1 bg-sunken px-3 py-2 text-sm">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="font-semibold">Attempt {attempt}</h2>
          {best && hasRivals && <Badge label="Best" tone="accent" icon={Trophy} />}
          {run.recovery.taken?.attempt === attempt && <span className="text-xs text-muted">Taken as the result</span>}
          <span className="ml-auto flex">
            <StatusText {...(verdict ? VERDICT[verdict] : unverified)} />
          </span>
        </div>
        <p className="text-muted first-letter:uppercase">
          {progress
            ? `${describeProgress(progress)}.${trend}`
            : "Its files have not been verified, so it has no figures."}
        </p>
      </header>
      {verification && (
        <>
          <VerificationRows runId={runId} verification={verification} setupCommand={contract.workspace.setup} />
          <RulingRows rulings={verification.rulings} />
        </>
      )}
      {tree === base.tree ? (
        <p className="px-3 py-2 text-sm text-muted">No file differs from the base.</p>
      ) : (
        <Disclosure summary={<span className="font-medium">Changes from the base</span>}>
          <div className="p-3">
            <RunDiff runId={runId} tree={tree} attempt={attempt} />
          </div>
        </Disclosure>
      )}
    </section>
  );
}
