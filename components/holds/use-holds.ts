import { useQuery, useQueryClient, type UseQueryResult } from "@tanstack/react-query";
import { POLL_MS, useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";

export type Hold = Outputs["holds"]["list"]["items"][number];

/** Every hold that the caller may see. The banner and the controls share the one query. */
export function useHolds(): UseQueryResult<Outputs["holds"]["list"], unknown> {
  return useQuery(useTRPC().holds.list.queryOptions(undefined, { refetchInterval: POLL_MS }));
}

export function useRefreshHolds(): () => Promise<void> {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  return () => cache.invalidateQueries(trpc.holds.pathFilter());
}
