import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PatchView } from "@/components/diff/patch-view";
import { Loaded } from "@/components/ui/states";
import { Code, Verbatim } from "@/components/ui/text";
import type { ProposalView } from "./looks";

export function ProposalChange({ proposal }: { proposal: ProposalView }): ReactNode {
  const { projectId, baseline, version, edits } = proposal;
  if (version !== null) return <VersionDiff project={projectId} from={baseline} to={version} />;
  // A refused proposal made no version, so there are only its own words to show.
  return (
    <ul className="grid grid-cols-1 gap-3">
      {edits.map(({ path, old, text }, place) => (
        <li key={place} className="panel divide-y overflow-hidden text-sm">
          <p className="px-3 py-2">
            In <Code text={path} />, it would have {old === undefined ? "added" : "replaced"}
          </p>
          {old !== undefined && (
            <>
              <Verbatim text={old} />
              <p className="px-3 py-2">with</p>
            </>
          )}
          <Verbatim text={text} />
        </li>
      ))}
    </ul>
  );
}

function VersionDiff({ project, from, to }: { project: string; from: number; to: number }): ReactNode {
  const diff = useQuery(useTRPC().harness.diff.queryOptions({ project, from, to }, { staleTime: "static" }));
  return (
    <Loaded query={diff} what="the diff" rows={1}>
      {({ patch }) => <PatchView patch={patch} allOpen />}
    </Loaded>
  );
}
