import Link from "next/link";
import type { ReactNode } from "react";
import { ArgumentList } from "@/components/effects/argument-list";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Facts } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { OUTCOME } from "./looks";
import type { Replay } from "./shapes";

type Change = Replay["changes"][number];

const GIST_CHARACTERS = 80;
const ANSWERS = {
  approved: "Approved",
  edited: "Edited and approved",
  denied: "Denied",
  expired: "Expired unanswered",
};

export function ReplayRows({ replay: { totals, changes, partial } }: { replay: Replay }): ReactNode {
  const { runs, calls, changed, stricter, looser, deniedNowAllowed } = totals;
  if (calls === 0)
    return <p className="px-3 py-2 text-sm text-muted">No run has made a call yet, so there is nothing to replay.</p>;
  return (
    <>
      <p className="px-3 py-2 text-sm">
        Of {counted(calls, "call")} in {counted(runs, "run")},{" "}
        {changed === 0 ? "none would change." : `${changed} would change: ${stricter} stricter, ${looser} looser.`}{" "}
        {deniedNowAllowed > 0 && (
          <strong className="font-medium text-bad">
            It would allow {counted(deniedNowAllowed, "call")} that a person denied.{" "}
          </strong>
        )}
        <span className="text-muted">
          {changes.length < changed && `The first ${changes.length} are listed. `}
          {partial && "Older calls were not replayed."}
        </span>
      </p>
      <FirstFew items={changes} noun="call">
        {(change) => <ChangeRow key={`${change.runId} ${change.seq}`} change={change} />}
      </FirstFew>
    </>
  );
}

function ChangeRow({ change }: { change: Change }): ReactNode {
  const { runId, runName, at, tool, args, before, after, answer } = change;
  const gist = Object.values(args).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  const summary = (
    <span className="flex min-w-0 grow flex-wrap items-center gap-x-3 gap-y-0.5">
      <span className="min-w-0 grow basis-56">
        <Code text={tool} className="font-medium" />{" "}
        <Code text={oneLine(gist.join(" "), GIST_CHARACTERS)} className="text-muted" />
      </span>
      <span className="flex items-center gap-1.5">
        <StatusText {...OUTCOME[before.outcome]} /> <span className="text-muted">→</span>{" "}
        <StatusText {...OUTCOME[after.outcome]} />
      </span>
    </span>
  );
  return (
    <div>
      <Disclosure summary={summary}>
        <ArgumentList args={args} />
        <div className="px-3 py-2">
          <Facts rows={{ Before: <Code text={before.rule} />, After: <Code text={after.rule} /> }} />
        </div>
      </Disclosure>
      <p className="pr-3 pb-2 pl-8.5 text-xs text-muted">
        <Link href={`/runs/${runId}`} prefetch={false} className="link">
          {oneLine(runName)}
        </Link>
        , <TimeAgo at={at} />
        {answer && (
          <span className={answer.decision === "denied" ? "text-bad" : undefined}>
            {` · ${ANSWERS[answer.decision]}`}
            {answer.by && ` by ${oneLine(answer.by)}`}
            {answer.reason && `: ${oneLine(answer.reason)}`}
          </span>
        )}
      </p>
    </div>
  );
}
