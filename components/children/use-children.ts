import { useQuery } from "@tanstack/react-query";
import { POLL_MS, useTRPC } from "@/components/api/client";
import type { RunListItem, RunView } from "@/server/api/views";
import { openChildren } from "@/server/run/children";
import type { RunState } from "@/server/run/state";

/** A child's progress is in its own journal, so its parent's page has to ask for it. */
export function useChildAtWork(runId: string, childId: string, isAtWork: boolean): RunListItem | undefined {
  const options = { enabled: isAtWork, refetchInterval: POLL_MS, gcTime: 0 };
  const { data } = useQuery(useTRPC().runs.children.queryOptions({ runId }, options));
  return isAtWork ? (data?.items as RunListItem[] | undefined)?.find(({ id }) => id === childId) : undefined;
}

/** How a run stands together with its children. Undefined while none is at work. */
export function useFamilyView(runId: string, run: RunState | undefined): RunView | undefined {
  const enabled = run !== undefined && openChildren(run).length > 0;
  const { data } = useQuery(
    useTRPC().runs.get.queryOptions({ runId }, { enabled, refetchInterval: POLL_MS, gcTime: 0 }),
  );
  return enabled && data?.status !== "finished" ? (data as RunView | undefined) : undefined;
}
