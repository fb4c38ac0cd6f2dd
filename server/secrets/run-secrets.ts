import { BelayError } from "@/server/base/errors";
import { existingKey, existingOrNewKey, keySourceOf } from "./key";
import type { NamedValue } from "./operator-secrets";
import { seal, unseal, whyUnreadable } from "./seal";
import type { SecretStore } from "./store";

/** Bound to the project and not to the run, so that a rollback can take the text over as it is. */
function contextOf({ projectId }: SecretStore): unknown[] {
  return ["run secrets", projectId];
}

/** What `createRun` takes as `sealedSecrets`. */
export async function sealRunSecrets(store: SecretStore, secrets: NamedValue[]): Promise<string | undefined> {
  if (secrets.length === 0) return undefined;
  return seal(await existingOrNewKey(store.settings), JSON.stringify(secrets), contextOf(store));
}

/** The secrets that the operator's command line gave to this run. */
export async function openRunSecrets(store: SecretStore, runId: string): Promise<Map<string, string>> {
  const { database, projectId } = store;
  const row = await database.prisma.run.findFirst({ where: { id: runId, projectId }, select: { sealedSecrets: true } });
  return openSealedSecrets(store, row?.sealedSecrets ?? null, runId);
}

/** What `sealRunSecrets` sealed for the run or eval `owner`. */
export async function openSealedSecrets(
  store: SecretStore,
  sealed: string | null,
  owner: string,
): Promise<Map<string, string>> {
  const { settings } = store;
  if (!sealed) return new Map();
  const unsealed = unseal(await existingKey(settings), sealed, contextOf(store));
  if (unsealed.ok) return new Map(JSON.parse(unsealed.value) as NamedValue[]);
  throw new BelayError("setup", whyUnreadable(`What BELAY_SECRET_* gave to ${owner}`, unsealed, keySourceOf(settings)));
}
