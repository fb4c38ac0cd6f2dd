import type { Connection } from "./connect";
import { secretsToGive } from "./given-secrets";

export interface ContractInput {
  contract: string;
  directory: string;
  secrets: Record<string, string>;
  upload?: string | undefined;
  stageFiles?: Record<string, string>;
}

/** A valid contract as the API takes it. A server at BELAY_URL is first sent the files that it cannot read. */
export async function contractInput(
  connection: Connection,
  contract: string,
  directory: string,
): Promise<ContractInput> {
  const { remote } = connection;
  const upload = remote && (await (await import("./upload")).uploadIfNeeded(connection, remote, contract, directory));
  return { contract, directory, secrets: secretsToGive(connection, contract), upload };
}
