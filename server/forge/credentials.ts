import { randomBytes } from "node:crypto";
import { BelayError } from "@/server/base/errors";
import type { ForgeConnection } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import { tokenSecretOf } from "@/server/project/forges";
import { existingKey, existingOrNewKey, keySourceOf } from "@/server/secrets/key";
import { teach } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { seal, unseal, whyUnreadable } from "@/server/secrets/seal";
import { openSecrets, setSecret } from "@/server/secrets/store";
import type { Actor } from "@/server/run/records";
import type { ForgeStore } from "./connections";

type Owner = Pick<ForgeConnection, "id" | "projectId" | "name">;

/** A project secret, so that every journal is cleared of it. It is bound to no host, so no contract's tool can send it. */
export async function storeToken(store: ForgeStore, connection: string, value: string, by: Actor): Promise<void> {
  // The request's entry in the audit log is about the connection.
  const database = { ...store.database, action: undefined };
  await setSecret({ ...store, database }, { name: tokenSecretOf(connection), value, hosts: [] }, by);
}

export async function tokenOf(store: ForgeStore, connection: string): Promise<string> {
  const name = tokenSecretOf(connection);
  const token = (await openSecrets(store)).find((secret) => secret.name === name)?.value;
  if (token === undefined) {
    const fix = `Store it again with "belay forge update ${connection} --token".`;
    throw new BelayError(
      "conflict",
      `The secret ${name}, the token of the forge connection ${connection}, was removed. ${fix}`,
    );
  }
  teach(new Redactor(), [[name, token]]);
  return token;
}

export async function newSealedSecret(settings: Settings, owner: Owner): Promise<string> {
  return seal(await existingOrNewKey(settings), randomBytes(32).toString("hex"), contextOf(owner));
}

export async function webhookSecretOf(settings: Settings, row: Owner & { sealed: string }): Promise<string> {
  const unsealed = unseal(await existingKey(settings), row.sealed, contextOf(row));
  if (unsealed.ok) return unsealed.value;
  const why = whyUnreadable(`The webhook secret of the forge connection ${row.name}`, unsealed, keySourceOf(settings));
  throw new BelayError("setup", `${why} To start afresh, remove the connection and add it again.`);
}

function contextOf({ projectId, id }: Owner): unknown[] {
  return ["forge", projectId, id];
}
