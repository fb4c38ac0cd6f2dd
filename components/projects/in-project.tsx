"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { createContext, useContext, useEffect, type ReactNode } from "react";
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
  // A link may name a project. That becomes the choice, so that the page's own links need not repeat it.
  const linked = useSearchParams().get("project");
  useEffect(() => {
    if (linked && linked !== chosen.value) chosen.set(linked);
  });
  const choose = (id: string): void => {
    // What else the address says may be about the project before.
    if (linked) location.assign(`${location.pathname}?project=${id}`);
    else chosen.set(id);
  };
  return (
    <Loaded query={projects} what="the projects">
      {({ items }) => {
        const id = (items.find((project) => project.id === (linked ?? chosen.value)) ?? items[0])?.id;
        return (
          <ProjectId value={id}>
            <div className="mb-4 empty:hidden">
              <ProjectChoice value={id} onChange={choose} />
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
