"use client";

import { useQuery } from "@tanstack/react-query";
import { GitFork, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { ForgeDialog } from "./forge-dialog";
import { ForgeRow } from "./forge-row";

export function ForgesScreen(): ReactNode {
  const forges = useQuery(useTRPC().forges.list.queryOptions());
  return (
    <div className="max-w-4xl">
      <PageHeader title="Forges" lead="The repositories that this project fetches from, hears from and delivers to.">
        <ForRole needs="lead">
          <ForgeDialog
            trigger={
              <Button variant="primary" icon={<Plus />}>
                Connect a repository
              </Button>
            }
          />
        </ForRole>
      </PageHeader>
      <Loaded query={forges} what="the forge connections" rows={2}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={GitFork} title="No repository is connected">
              A lead can connect one on Gitea, Forgejo, GitHub or GitLab. Its issues can then start runs, and results
              arrive there as pull requests.
            </Empty>
          ) : (
            <ul aria-label="Forge connections" className="panel divide-y">
              {items.map((forge) => (
                <ForgeRow key={forge.id} forge={forge} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </div>
  );
}
