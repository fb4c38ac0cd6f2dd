"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowLeft } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { describeSizeOf, type Inspection } from "@/server/run/inspection";
import { LeftOut, Parts, WindowBar } from "./parts";
import { TurnPicker } from "./turn-picker";

export function ContextScreen({ runId }: { runId: string }): ReactNode {
  const written = useSearchParams().get("turn") ?? "";
  const turn = /^[1-9]\d{0,8}$/.test(written) ? Number(written) : undefined;
  const query = useQuery(useTRPC().runs.context.queryOptions({ runId, turn }, { placeholderData: keepPreviousData }));
  return (
    <>
      <PageHeader title="Context" lead="What the model was given on one turn, and what was left out.">
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          {query.data && query.data.lastTurn > 0 && <TurnPicker {...query.data} />}
          <ButtonLink href={`/runs/${runId}`}>
            <ArrowLeft /> Back to the run
          </ButtonLink>
        </div>
      </PageHeader>
      <Loaded query={query} what="the context" rows={6}>
        {(data) => <Inspected inspection={data as Inspection} isStale={query.isPlaceholderData} />}
      </Loaded>
    </>
  );
}

function Inspected({ inspection, isStale }: { inspection: Inspection; isStale: boolean }): ReactNode {
  const { attempt, model, fidelity, caveat, window, compactions, leftOut } = inspection;
  return (
    <div aria-busy={isStale} className={clsx("grid grid-cols-1 gap-6", isStale && "opacity-60")}>
      <div className="grid grid-cols-1 gap-3">
        <div className="panel grid grid-cols-1 gap-3 p-4 text-sm">
          <div>
            <p className="font-medium">{describeSizeOf(inspection)}</p>
            <p className="text-muted">
              Attempt {attempt}
              {model && (
                <>
                  , <Code text={model.id} />
                  {model.scripted && " (scripted)"}
                </>
              )}
              . {fidelity === "exact" && caveat}
            </p>
          </div>
          {window !== null && <WindowBar {...inspection} window={window} />}
        </div>
        {fidelity !== "exact" && <Notice tone="warn">{caveat}</Notice>}
        {compactions.map(({ text, warning }, index) => (
          <Notice key={index} tone={warning ? "warn" : "neutral"}>
            {oneLine(`${text}. ${warning ?? ""}`)}
          </Notice>
        ))}
      </div>
      <div
        className={clsx(
          "grid grid-cols-1 items-start gap-6",
          fidelity !== "brief" && "xl:grid-cols-[minmax(0,1fr)_20rem]",
        )}
      >
        {fidelity !== "brief" && (
          <div className="xl:order-last">
            <LeftOut leftOut={leftOut} />
          </div>
        )}
        <div className="grid grid-cols-1 gap-6">
          <Parts parts={inspection.parts} />
        </div>
      </div>
    </div>
  );
}
