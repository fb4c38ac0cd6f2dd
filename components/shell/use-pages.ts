import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";
import { holds } from "@/server/base/roles";
import { PAGES, type NamedPage } from "./pages";

/** The pages that the person's role has a use for, by group. */
export function usePages(): [group: string, pages: NamedPage[]][] {
  const role = useQuery(useTRPC().me.queryOptions()).data?.role ?? "viewer";
  return Object.entries(PAGES).map(([group, pages]) => [
    group,
    pages.filter(({ needs }) => !needs || holds(role, needs)),
  ]);
}
