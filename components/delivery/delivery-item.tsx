import { ExternalLink } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { RunLink } from "@/components/control/family";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Code, Hash, Prose } from "@/components/ui/text";
import { clockTime, dateAndTime, TimeAgo } from "@/components/ui/time";
import { TONE_TEXT } from "@/components/ui/tone";
import type { RunDeliveryView } from "@/server/api/routers/delivery";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { DeliveryActions } from "./delivery-actions";
import { DELIVERY } from "./states";

const LINK = "text-accent underline underline-offset-2";

/** With `shownOn`, it stands on that run's receipt, and need not name it. */
export function DeliveryItem({ delivery, shownOn }: { delivery: RunDeliveryView; shownOn?: string }): ReactNode {
  const { what, state, detail, runName, resultRunId, retryAt, history } = delivery;
  const receipt = `/runs/${resultRunId}/receipt`;
  return (
    <div>
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2 px-3 py-3 text-sm">
        <div className="grid min-w-0 grow basis-72 grid-cols-1 gap-1">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <Badge {...DELIVERY[state]} />
            {shownOn ? (
              <span className="min-w-0 font-medium first-letter:uppercase">{oneLine(what)}</span>
            ) : (
              <>
                <Link
                  href={`/runs/${resultRunId}`}
                  prefetch={false}
                  className="min-w-0 truncate font-medium hover:underline"
                >
                  {oneLine(runName)}
                </Link>
                <span className="min-w-0 text-muted">{oneLine(what)}</span>
              </>
            )}
          </p>
          <Prose text={detail} />
          {retryAt && state !== "needs_person" && (
            <p className="text-muted">
              The next try is <TimeAgo at={retryAt} ahead />.
            </p>
          )}
          {shownOn && shownOn !== resultRunId && delivery.followUps.length > 0 && (
            <p>
              It now carries a later result:{" "}
              <Link href={receipt} className={LINK}>
                <Code text={resultRunId} />
              </Link>
            </p>
          )}
          <Whereabouts delivery={delivery} />
        </div>
        <DeliveryActions delivery={delivery} />
      </div>
      <div className="border-t border-dashed">
        <Disclosure summary={<span className="text-muted">History, {counted(history.length, "step")}</span>}>
          <History history={history} />
        </Disclosure>
      </div>
    </div>
  );
}

export function Whereabouts({ delivery }: { delivery: RunDeliveryView }): ReactNode {
  const { url, number, repository, target, branch, commit, createdAt } = delivery;
  return (
    <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
      {url && (
        <a href={url} target="_blank" rel="noreferrer" className={`${LINK} inline-flex items-center gap-1`}>
          {number === null ? "On the forge" : `${oneLine(repository ?? "Issue")} #${number}`}
          <ExternalLink className="size-3" />
        </a>
      )}
      {branch && <Code text={target ? `${branch} → ${target}` : branch} />}
      {commit && <Hash value={commit} />}
      <TimeAgo at={createdAt} />
    </p>
  );
}

function History({ history }: Pick<RunDeliveryView, "history">): ReactNode {
  return (
    <ol className="grid grid-cols-1 gap-1.5 bg-sunken px-3 py-2.5 text-sm">
      {history.map(({ at, text, tone, runIds }, index) => (
        <li key={index} className="grid grid-cols-[3.75rem_minmax(0,1fr)] items-baseline gap-2">
          <time dateTime={at} title={dateAndTime(at)} className="text-xs text-muted tabular-nums">
            {clockTime(at)}
          </time>
          <div className="flex flex-wrap items-baseline gap-x-2">
            <Prose text={text} className={tone === "quiet" ? undefined : TONE_TEXT[tone]} />
            {runIds.map((runId) => (
              <RunLink key={runId} runId={runId} />
            ))}
          </div>
        </li>
      ))}
    </ol>
  );
}
