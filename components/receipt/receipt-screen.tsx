"use client";

import { useQuery } from "@tanstack/react-query";
import { ReceiptText } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { DeliverDialog } from "@/components/delivery/deliver-dialog";
import { ReviewProvider } from "@/components/review/review-context";
import { ReviewKeys } from "@/components/review/review-keys";
import { ShareDialog } from "@/components/review/share-dialog";
import { NoSuchRun, RunHeader } from "@/components/run/run-header";
import { ButtonLink } from "@/components/ui/button";
import { Empty, Loaded } from "@/components/ui/states";
import { REVIEW } from "@/components/ui/statuses";
import type { Receipt } from "@/server/receipt/receipt";
import { SCRIPTED_MODEL } from "@/server/receipt/risks";
import { DownloadMenu } from "./download-menu";
import { ReceiptBody } from "./receipt-body";
import { VerdictBanner } from "./verdict-banner";

export function ReceiptScreen({ runId }: { runId: string }): ReactNode {
  const run = useQuery(
    useTRPC().runs.get.queryOptions(
      { runId },
      {
        gcTime: 0,
        refetchInterval: ({ state }) => (state.data?.receipt === null || state.data?.awaitsDial === true) && POLL_MS,
      },
    ),
  );
  if (statusOf(run.error) === 404) return <NoSuchRun runId={runId} />;
  return (
    <Loaded query={run} what="the receipt" rows={6}>
      {({ receipt, status, offered }) =>
        receipt ? (
          <Finished receipt={receipt} isOffered={offered === true} />
        ) : (
          <>
            <h1 className="sr-only">Receipt</h1>
            <Empty
              icon={ReceiptText}
              title="No receipt yet"
              action={<ButtonLink href={`/runs/${runId}`}>Follow the run</ButtonLink>}
            >
              The run is {status}. Its receipt appears here when it has finished.
            </Empty>
          </>
        )
      }
    </Loaded>
  );
}

function Finished({ receipt, isOffered }: { receipt: Receipt; isOffered: boolean }): ReactNode {
  const { runId, name, model, review } = receipt;
  const mayShare = useCan("reviewer");
  return (
    <ReviewProvider receipt={receipt} isOffered={isOffered}>
      <RunHeader
        runId={runId}
        name={name}
        model={model}
        agent={receipt.agent?.name}
        rollbackOf={receipt.rollbackOf}
        parent={receipt.parent}
        evalId={receipt.trial?.evalId}
        bestOf={receipt.bestOf?.candidates}
        isWorkflow={receipt.stages !== undefined}
        hasScriptedStage={
          receipt.stages !== undefined && receipt.risks.some(({ text }) => text.includes(SCRIPTED_MODEL))
        }
        statuses={review ? [REVIEW[review.decision]] : []}
        tab="Receipt"
      >
        <DeliverDialog receipt={receipt} />
        {mayShare && <ShareDialog runId={runId} />}
        <DownloadMenu receipt={receipt} />
        <ReviewKeys />
      </RunHeader>
      <VerdictBanner receipt={receipt} />
      <ReceiptBody receipt={receipt} />
    </ReviewProvider>
  );
}
