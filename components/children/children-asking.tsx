import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { PendingApproval } from "@/components/run/call-step";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { RunView } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import { capSentence } from "@/server/receipt/spend-sentences";
import type { RunState } from "@/server/run/state";

/** What a run's children need a person for, so that it can be answered where the run is watched. */
export function ChildrenAsking({ run, view }: { run: RunState; view: RunView }): ReactNode {
  const { runId, name } = run;
  const { data } = useQuery(useTRPC().approvals.list.queryOptions({ runId }, { refetchInterval: POLL_MS, gcTime: 0 }));
  const approvals = data?.items.filter((each) => each.runId !== runId).toReversed() ?? [];
  const effects = view.unknownEffects?.filter((each) => each.runId !== runId) ?? [];
  return (
    <>
      {view.cap && <Notice tone="warn">{capSentence(view.cap)}</Notice>}
      {effects.map(({ id, tool }) => (
        <Notice key={id} tone="warn" action={<ButtonLink href={`/effects/${id}`}>Say what became of it</ButtonLink>}>
          A subagent sent {oneLine(tool)}, and its outcome is unknown.
        </Notice>
      ))}
      {approvals.map((approval) => (
        <Section key={approval.id} title="A child run asks" note={oneLine(approval.run.name.replace(`${name}: `, ""))}>
          <PendingApproval request={approval} />
        </Section>
      ))}
    </>
  );
}
