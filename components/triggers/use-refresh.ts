import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";

/** Reads the triggers and the firings again, since each shows something of the other. */
export function useRefresh(): () => Promise<unknown> {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  return () => Promise.all([trpc.triggers, trpc.firings].map((each) => cache.invalidateQueries(each.pathFilter())));
}
