"use client";

import { useQuery } from "@tanstack/react-query";
import { redirect, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { RoleWall } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { PageHeader } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { editorPath } from "@/components/workflow/paths";
import { oneLine } from "@/server/base/visible";
import { isWorkflow } from "@/server/workflow/parse";
import { ContractForm } from "./contract-form";
import { starterContract, type Models } from "./starter";

export function NewRunScreen(): ReactNode {
  const params = useSearchParams();
  const [from, name, project, version] = ["from", "name", "project", "version"].map(
    (key) => params.get(key) || undefined,
  );
  const me = useQuery(useTRPC().me.queryOptions());
  const origin = from ? `the contract of ${from}` : name && `${version ? `version ${version} of ` : ""}${name}`;
  return (
    <>
      <PageHeader
        title="New run"
        lead={
          origin
            ? `This began as ${oneLine(origin, 200)}.`
            : "Say what to achieve, what may be touched, and what proves it."
        }
      />
      <RoleWall needs="author" what="Starting a run">
        <Loaded query={me} what="the editor">
          {(models) => {
            if (from) return <FromRun runId={from} models={models} />;
            if (name) return <FromSaved name={name} project={project} version={version} models={models} />;
            return <ContractForm from={null} original={starterContract(models)} directory={null} models={models} />;
          }}
        </Loaded>
      </RoleWall>
    </>
  );
}

function FromRun({ runId, models }: { runId: string; models: Models }): ReactNode {
  const earlier = useQuery(useTRPC().runs.contract.queryOptions({ runId }, { staleTime: Infinity }));
  return (
    <Loaded query={earlier} what="that run's contract">
      {({ text, directory, projectId, parameters }) =>
        isWorkflow(text) ? (
          redirect(editorPath({ from: runId, project: projectId }))
        ) : (
          <ContractForm
            key={runId}
            from={runId}
            original={text}
            directory={directory}
            projectId={projectId}
            parameters={parameters}
            models={models}
          />
        )
      }
    </Loaded>
  );
}

function FromSaved({
  name,
  project,
  version,
  models,
}: {
  name: string;
  project?: string;
  version?: string;
  models: Models;
}): ReactNode {
  const { get } = useTRPC().contracts;
  // "Static", so that a save does not put a newer version in the place of the one that was opened.
  const saved = useQuery(
    get.queryOptions(
      { name, project, version: version ? Number(version) : undefined },
      { staleTime: "static", gcTime: 0 },
    ),
  );
  return (
    <Loaded query={saved} what="that contract">
      {({ text, directory, version: opened }) => {
        const from = `${project ?? ""}:${name}:${opened}`;
        return (
          <ContractForm
            key={from}
            from={from}
            name={name}
            original={text}
            directory={directory}
            projectId={project}
            models={models}
          />
        );
      }}
    </Loaded>
  );
}
