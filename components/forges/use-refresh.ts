import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";

/** A connection's token is listed among the secrets too. */
export function useRefresh(): () => void {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  return () => {
    for (const filter of [trpc.forges.pathFilter(), trpc.secrets.pathFilter()]) void cache.invalidateQueries(filter);
  };
}
