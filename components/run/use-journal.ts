import { useMemo, useSyncExternalStore } from "react";
import { useTRPCClient } from "@/components/api/client";
import { JournalFollower, type FollowedJournal } from "./journal-follower";

export function useJournal(runId: string): FollowedJournal & { followAgain(): void } {
  const client = useTRPCClient();
  const follower = useMemo(() => new JournalFollower(client, runId), [client, runId]);
  const read = (): FollowedJournal => follower.journal;
  return { ...useSyncExternalStore(follower.subscribe, read, read), followAgain: follower.follow };
}
