import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";

/** Shown only where there is a choice. With no `value`, a run goes to the first project. */
export function ProjectChoice({
  value,
  onChange,
}: {
  value: string | undefined;
  onChange(id: string): void;
}): ReactNode {
  const projects = useQuery(useTRPC().projects.list.queryOptions()).data?.items ?? [];
  if (projects.length < 2) return null;
  return (
    <label className="flex items-center gap-2 text-sm font-medium">
      Project
      <select
        value={value ?? projects[0]?.id}
        onChange={(event) => onChange(event.target.value)}
        className="h-10 min-w-0 rounded-md border border-line-strong bg-panel px-2 font-normal sm:h-8"
      >
        {projects.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
