import { parseContract } from "@/server/contract/parse";
import { operatorSecretsFor } from "@/server/secrets/operator-secrets";
import type { Connection } from "./connect";

/** The BELAY_SECRET_* values that go with a contract. A server at BELAY_URL is someone else's, and gets none. */
export function secretsToGive({ settings: { env } }: Connection, contractText: string): Record<string, string> {
  const parsed = parseContract(contractText);
  return parsed.ok && !env.BELAY_URL?.trim() ? operatorSecretsFor(parsed.contract, env) : {};
}
