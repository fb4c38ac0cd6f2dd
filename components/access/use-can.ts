import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";
import { holds, type Role } from "@/server/base/roles";

/** Whether the person's role is `needs` or stronger. False until that is known. The server decides again by itself. */
export function useCan(needs: Role): boolean {
  const role = useQuery(useTRPC().me.queryOptions(undefined, { staleTime: 60_000 })).data?.role;
  return role !== undefined && holds(role, needs);
}
