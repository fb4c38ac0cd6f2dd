import { skipToken, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useTRPCClient } from "@/components/api/client";
import { parseContract } from "@/server/contract/parse";

/** Only the server knows prices and caps. It is asked again when the models or the project change, not at every key. */
export function useUnpriced(contract: string, project: string | undefined): { model: string; message: string }[] {
  const api = useTRPCClient();
  const parsed = useMemo(() => parseContract(contract), [contract]);
  const { agent, bestOf, judge, budget } = parsed.ok ? parsed.contract : {};
  const { data } = useQuery({
    queryKey: ["unpriced", project, agent, bestOf, judge, budget?.usd !== undefined],
    queryFn: parsed.ok ? () => api.contracts.check.mutate({ contract, project }) : skipToken,
  });
  return data?.unpriced ?? [];
}
