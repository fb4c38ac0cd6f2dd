import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { MAX_COUNTED, type InboxCounts } from "@/server/run/inbox";

export function useInboxCounts(): UseQueryResult<InboxCounts, unknown> {
  return useQuery(useTRPC().inbox.counts.queryOptions(undefined, { refetchInterval: POLL_MS }));
}

export function totalOf({ kinds }: InboxCounts): number {
  return Object.values(kinds).reduce((sum, count) => sum + count, 0);
}

export function shownCount(count: number): string {
  return count >= MAX_COUNTED ? `${MAX_COUNTED - 1}+` : String(count);
}
