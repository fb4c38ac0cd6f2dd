import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { Empty, Loaded } from "@/components/ui/states";
import { PatchView, type PatchOptions } from "./patch-view";

/** The changes of a run, or of one attempt, from the base. They are fetched again whenever `tree` is another. */
export function RunDiff({
  runId,
  tree,
  attempt,
  ...options
}: PatchOptions & { runId: string; tree: string; attempt?: number }): ReactNode {
  const client = useTRPCClient();
  const diff = useQuery({
    queryKey: [...useTRPC().runs.diff.queryKey({ runId }), tree],
    queryFn: () => client.runs.diff.query({ runId, attempt }),
    staleTime: Infinity,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  // Asking again cannot bring back what retention deleted.
  if (diff.error && statusOf(diff.error) === 409) {
    return (
      <Empty icon={Archive} title="The diff is no longer kept">
        {explain(diff.error)}
      </Empty>
    );
  }
  return (
    <Loaded query={diff} what="the diff" rows={2}>
      {({ patch }) => <PatchView patch={patch} {...options} />}
    </Loaded>
  );
}
