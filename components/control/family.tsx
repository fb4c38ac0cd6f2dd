import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { StatusText } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { Code } from "@/components/ui/text";

const LINK = "text-accent hover:underline";

/** A run's parent and its forks. Nothing when it has neither. */
export function Family({
  runId,
  parent,
  isFollowUp,
}: {
  runId: string;
  isFollowUp: boolean;
  parent?: { runId: string; seq: number };
}): ReactNode {
  const { data } = useQuery(
    useTRPC().runs.forks.queryOptions(
      { runId },
      {
        refetchInterval: ({ state }) =>
          state.data?.items.some(({ status }) => status !== "finished") === true && POLL_MS,
      },
    ),
  );
  return (
    <>
      {parent && (
        <Section title={isFollowUp ? "Follow-up of" : "Forked from"}>
          <Relative runId={parent.runId} compare={[parent.runId, runId]}>
            {!isFollowUp && <span className="text-xs text-muted">At event {parent.seq}</span>}
          </Relative>
        </Section>
      )}
      {data && data.items.length > 0 && (
        <Section title="Forks" note={data.nextCursor && `The newest ${data.items.length}`}>
          <div className="grid gap-2">
            {data.items.map(({ id, verdict, status, followUpOf }) => (
              <Relative key={id} runId={id} compare={[runId, id]}>
                {followUpOf && <span className="text-xs text-muted">The follow-up</span>}
                <StatusText {...(verdict ? VERDICT[verdict] : RUN_STATUS[status])} />
              </Relative>
            ))}
          </div>
        </Section>
      )}
    </>
  );
}

function Relative({
  runId,
  compare: [a, b],
  children,
}: {
  runId: string;
  compare: [string, string];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex items-start justify-between gap-2">
      <div className="grid justify-items-start gap-0.5">
        <RunLink runId={runId} />
        {children}
      </div>
      <Link href={`/runs/compare?a=${a}&b=${b}`} className={LINK}>
        Compare
      </Link>
    </div>
  );
}

export function RunLink({ runId }: { runId: string }): ReactNode {
  return (
    <Link href={`/runs/${runId}`} className={LINK}>
      <Code text={runId} />
    </Link>
  );
}
