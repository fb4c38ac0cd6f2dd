"use client";

import { useQuery } from "@tanstack/react-query";
import { FolderKanban } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { PageHeader } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { NewProject } from "./new-project";
import { ProjectRow } from "./project-row";

export function ProjectsScreen(): ReactNode {
  const projects = useQuery(useTRPC().projects.list.queryOptions(undefined, { refetchInterval: POLL_MS }));
  return (
    <div className="max-w-4xl">
      <PageHeader
        title="Projects"
        lead="What each project spends and runs, against its limits. Days and months are UTC."
      >
        <ForRole needs="lead">
          <NewProject />
        </ForRole>
      </PageHeader>
      <Loaded query={projects} what="the projects" rows={2}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={FolderKanban} title="No projects yet">
              A project has its own policy, secrets, tools and limits. Create one with New project.
            </Empty>
          ) : (
            <ul aria-label="Projects" className="panel divide-y">
              {items.map((project, index) => (
                <ProjectRow key={project.id} project={project} isDefault={index === 0} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </div>
  );
}
