"use client";

import { useQuery } from "@tanstack/react-query";
import { createContext, useContext, type ReactNode } from "react";
import { z } from "zod";
import { ApiProvider, useTRPC } from "@/components/api/client";
import { ProjectChoice } from "@/components/contract/project-choice";
import { useKept } from "@/components/ui/kept";
import { Loaded } from "@/components/ui/states";

const ProjectId = createContext<string | undefined>(undefined);

export function useProjectId(): string | undefined {
  return useContext(ProjectId);
}

/** The pages inside ask the API about the chosen project, each project with a cache of its own. */
export function InProject({ children }: { children: ReactNode }): ReactNode {
  const projects = useQuery(useTRPC().projects.list.queryOptions());
  const chosen = useKept("belay-project", z.string());
  return (
    <Loaded query={projects} what="the projects">
      {({ items }) => {
        const id = (items.find((project) => project.id === chosen.value) ?? items[0])?.id;
        return (
          <ProjectId value={id}>
            <div className="mb-4 empty:hidden">
              <ProjectChoice value={id} onChange={chosen.set} />
            </div>
            <ApiProvider key={id} project={id}>
              {children}
            </ApiProvider>
          </ProjectId>
        );
      }}
    </Loaded>
  );
}
