import { startPostgresServer, type TestPostgres } from "@/server/database/testing/servers";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";

export async function startPgvector(): Promise<TestPostgres> {
  return startPostgresServer(await fromCondaForge("pgvector", "postgresql"));
}
