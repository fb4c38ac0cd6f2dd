import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/client";

export function useRefreshProjects(): () => Promise<void> {
  const queryClient = useQueryClient();
  const filter = useTRPC().projects.list.queryFilter();
  return () => queryClient.invalidateQueries(filter);
}
