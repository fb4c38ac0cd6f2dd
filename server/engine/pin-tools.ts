import type { Contract } from "@/server/contract/contract";
import type { Database } from "@/server/database/connect";
import type { PinnedTool } from "@/server/run/rights";

/** The declarations of the tools that a contract names or declares. */
export async function pinTools(_database: Database, _projectId: string, contract: Contract): Promise<PinnedTool[]> {
  return contract.tools.declared.map((declaration) => ({ level: "contract", declaration }));
}
