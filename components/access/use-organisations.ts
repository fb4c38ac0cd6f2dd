import { useMutation, useQuery, type UseMutationResult, type UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";

// One for the tab, since a channel does not hear itself.
let channel: BroadcastChannel | undefined;
const otherTabs = (): BroadcastChannel => (channel ??= new BroadcastChannel("belay-organisation"));
const goHome = (): void => location.assign("/");

export function useOrganisations(): UseQueryResult<Outputs["organisations"]["list"], unknown> {
  return useQuery(useTRPC().organisations.list.queryOptions());
}

export function useSwitch(): UseMutationResult<void, Error, string> {
  const client = useTRPCClient();
  return useMutation({ mutationFn: (id: string) => client.organisations.switch.mutate({ id }).then(startAfresh) });
}

/** All tabs share one sign-in, so none may go on showing one organisation while it acts in another. */
export function startAfresh(): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A channel has none.
  otherTabs().postMessage(null);
  goHome();
}

export function useFollowsOtherTabs(): void {
  useEffect(() => {
    otherTabs().addEventListener("message", goHome);
    return () => otherTabs().removeEventListener("message", goHome);
  }, []);
}
