"use client";

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Columns3 } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCaller } from "@/components/access/use-can";
import { useTRPCClient } from "@/components/api/client";
import { useProjectId } from "@/components/projects/in-project";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/states";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { boardPath } from "../paths";
import { draftKey } from "./kept-draft";
import { WorkflowForm, type Original } from "./workflow-form";

const STARTER = `workflow: my-workflow

stages:
  fix:
    contract:
      objective: Say what this stage achieves.
      acceptance:
        - run: npm test
  approve:
    gate: Is this what we want?
    needs: [fix]
`;

export function EditorScreen(): ReactNode {
  const params = useSearchParams();
  const [name, template, from] = ["name", "template", "from"].map((key) => params.get(key) || undefined);
  const api = useTRPCClient();
  const project = useProjectId();
  const caller = useCaller();
  const key = draftKey(project, name ? `saved ${name}` : template ? `template ${template}` : from);
  const original = useQuery({
    queryKey: ["original", key],
    // "Static", so that a save does not put a newer version in the place of the one that was opened.
    staleTime: "static",
    gcTime: 0,
    async queryFn(): Promise<Original> {
      if (name) return api.workflows.get.query({ name });
      if (from) return api.runs.contract.query({ runId: from }).then(({ text, directory }) => ({ text, directory }));
      if (!template) return { text: STARTER, directory: null };
      const found = (await api.workflows.templates.query()).items.find(({ id }) => id === template);
      if (!found) throw new BelayError("not_found", `There is no template "${oneLine(template, 100)}".`);
      return { text: found.text, directory: null };
    },
  });
  return (
    <>
      <header className="mb-4 flex items-end justify-between gap-3">
        <div className="min-w-0">
          <p className="flex items-center gap-1 text-sm text-muted">
            <Link href="/workflows" className="hover:text-ink">
              Workflows
            </Link>
            <ChevronRight className="size-3.5" />
          </p>
          <h1 className="text-xl font-semibold tracking-tight">{name ? oneLine(name, 100) : "New workflow"}</h1>
        </div>
        {name && original.data && (
          <ButtonLink href={boardPath({ workflow: name, project })}>
            <Columns3 /> Board
          </ButtonLink>
        )}
      </header>
      {/* The role decides whether the text can be edited, and the editor starts afresh when that changes. */}
      <Loaded query={{ ...original, data: caller && original.data }} what="the workflow">
        {(opened) => <WorkflowForm key={key} draftKey={key} original={opened} />}
      </Loaded>
    </>
  );
}
