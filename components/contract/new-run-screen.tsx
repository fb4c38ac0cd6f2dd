"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PageHeader } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { ContractForm } from "./contract-form";
import { starterContract } from "./starter";

export function NewRunScreen(): ReactNode {
  const trpc = useTRPC();
  const from = useSearchParams().get("from") || null;
  const me = useQuery(trpc.me.queryOptions());
  const earlier = useQuery(
    trpc.runs.contract.queryOptions(from ? { runId: from } : skipToken, { staleTime: Infinity }),
  );
  return (
    <>
      <PageHeader
        title="New run"
        lead={
          from
            ? `This began as the contract of ${from}.`
            : "Say what to achieve, what may be touched, and what proves it."
        }
      />
      <Loaded query={me} what="the editor">
        {(models) =>
          from ? (
            <Loaded query={earlier} what="that run's contract">
              {({ text, directory, projectId }) => (
                <ContractForm
                  key={from}
                  from={from}
                  original={text}
                  directory={directory}
                  projectId={projectId}
                  models={models}
                />
              )}
            </Loaded>
          ) : (
            <ContractForm from={null} original={starterContract(models)} directory={null} models={models} />
          )
        }
      </Loaded>
    </>
  );
}
