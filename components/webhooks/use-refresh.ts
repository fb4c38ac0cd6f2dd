import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";

/** Reads the endpoints and the deliveries again, since each shows something of the other. */
export function useRefresh(): () => Promise<unknown> {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  return () =>
    Promise.all([
      cache.invalidateQueries(trpc.webhooks.pathFilter()),
      cache.invalidateQueries(trpc.deliveries.pathFilter()),
    ]);
}
