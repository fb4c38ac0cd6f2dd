import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { holds, type Role } from "@/server/base/roles";

/** Undefined until it is known. */
export function useCaller(): Outputs["me"] | undefined {
  return useQuery(useTRPC().me.queryOptions(undefined, { staleTime: 60_000 })).data;
}

/** Whether the person's role is `needs` or stronger. False until that is known. The server decides again by itself. */
export function useCan(needs: Role): boolean {
  const role = useCaller()?.role;
  return role !== undefined && holds(role, needs);
}
