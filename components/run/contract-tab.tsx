import { useQuery } from "@tanstack/react-query";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ClauseList } from "@/components/contract/clause-list";
import { Loaded, Loading } from "@/components/ui/states";
import { describeClauses, withUnpriced } from "@/server/contract/clauses";
import { unpricedUnderBudget } from "@/server/receipt/spend-sentences";
import type { RunState } from "@/server/run/state";
import { workflowClauses } from "@/server/workflow/clauses";

const YamlEditor = dynamic(() => import("@/components/contract/yaml-editor").then((module) => module.YamlEditor), {
  loading: () => <Loading what="the contract" />,
});

export function ContractTab({ run }: { run: RunState }): ReactNode {
  const contract = useQuery(useTRPC().runs.contract.queryOptions({ runId: run.runId }, { staleTime: Infinity }));
  const unpriced = [run.model, run.fallback, run.summariser, run.judge].flatMap((model) =>
    model?.priced === false ? [{ message: unpricedUnderBudget(model.id) }] : [],
  );
  return (
    <div className="grid grid-cols-1 items-start gap-6 xl:grid-cols-[minmax(0,1fr)_22rem]">
      <Loaded query={contract} what="the contract">
        {({ text }) => (
          <div className="panel">
            <YamlEditor initialText={text} />
          </div>
        )}
      </Loaded>
      <ClauseList
        clauses={
          run.workflow
            ? workflowClauses(run.workflow.definition)
            : withUnpriced(describeClauses(run.contract), unpriced)
        }
      />
    </div>
  );
}
