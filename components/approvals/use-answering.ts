import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";
import type { Actor } from "@/server/run/records";

/** Who is signed in, once that is known. The server decides again, whatever a page offers. */
export function useActor(): Actor | undefined {
  return useQuery(useTRPC().me.queryOptions(undefined, { staleTime: Infinity })).data?.actor;
}

/** Makes the lists and the count ask again. */
export function useRefreshApprovals(): () => void {
  const trpc = useTRPC();
  const queries = useQueryClient();
  return () => {
    void queries.invalidateQueries(trpc.approvals.list.pathFilter());
    void queries.invalidateQueries(trpc.inbox.list.pathFilter());
    void queries.invalidateQueries(trpc.inbox.counts.pathFilter());
  };
}
