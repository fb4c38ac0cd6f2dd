import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Secret } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";
import { hostRules } from "@/server/outbound/host-rules";
import { actorSchema, type Actor } from "@/server/run/records";
import { existingKey, existingOrNewKey, keySourceOf, type EncryptionKey } from "./key";
import { MAX_SECRETS } from "./limits";
import { seal, unseal, whyUnreadable, type Unsealed } from "./seal";
import { checkedValue } from "./value";

/** Where one project's secrets are. */
export interface SecretStore {
  settings: Settings;
  database: Database;
  projectId: string;
}

/** All that can be read back of a secret. */
export interface SecretListing {
  name: string;
  hosts: string[];
  savedBy: Actor;
  savedAt: string;
  /** Why this machine cannot decrypt it. */
  problem: string | null;
}

export interface OpenSecret {
  name: string;
  value: string;
  hosts: string[];
}

export async function listSecrets(store: SecretStore): Promise<SecretListing[]> {
  const rows = await rowsOf(store);
  const key = rows.length > 0 ? await existingKey(store.settings) : undefined;
  return rows.map((row) => {
    const unsealed = unseal(key, row.sealed, contextOf(row));
    return listingOf(row, unsealed.ok ? null : problemOf(store, row, unsealed));
  });
}

/** Throws when one cannot be decrypted, since it could then not be redacted either. */
export async function openSecrets(store: SecretStore): Promise<OpenSecret[]> {
  const rows = await rowsOf(store);
  const key = rows.length > 0 ? await existingKey(store.settings) : undefined;
  return rows.map((row) => opened(store, key, row));
}

/** Stores a value with its hosts, in place of any of that name. */
export async function setSecret(store: SecretStore, secret: OpenSecret, by: Actor): Promise<SecretListing> {
  const { settings, database, projectId } = store;
  const { name } = secret;
  const value = checkedValue(secret.value, name);
  const hosts = JSON.stringify([...new Set(secret.hosts.map(checkedHost))]);

  const others = (await rowsOf(store)).filter((row) => row.name !== name);
  if (others.length >= MAX_SECRETS) {
    throw new BelayError("bad_input", `A project has at most ${MAX_SECRETS} secrets. Remove one first.`);
  }
  // Under two keys, no machine could read them all.
  const present = await existingKey(settings);
  for (const row of others) opened(store, present, row);

  const sealed = seal(await existingOrNewKey(settings), value, contextOf({ projectId, name, hosts }));
  const data = { sealed, hosts, savedBy: JSON.stringify(by), savedAt: new Date() };
  const row = await audited(database, { target: name, hosts }, (tx) =>
    tx.secret.upsert({
      where: { projectId_name: { projectId, name } },
      create: { projectId, name, ...data },
      update: data,
    }),
  );
  return listingOf(row, null);
}

export async function removeSecret({ database, projectId }: SecretStore, name: string): Promise<void> {
  await audited(database, { target: name }, async (tx) => {
    const { count } = await tx.secret.deleteMany({ where: { projectId, name } });
    if (count === 0) throw new BelayError("not_found", `There is no secret ${name}. "belay secret list" lists them.`);
  });
}

function rowsOf({ database, projectId }: SecretStore): Promise<Secret[]> {
  return database.prisma.secret.findMany({ where: { projectId }, orderBy: { name: "asc" } });
}

function contextOf({ projectId, name, hosts }: Pick<Secret, "projectId" | "name" | "hosts">): unknown[] {
  return ["secret", projectId, name, hosts];
}

function opened(store: SecretStore, key: EncryptionKey | undefined, row: Secret): OpenSecret {
  const unsealed = unseal(key, row.sealed, contextOf(row));
  if (!unsealed.ok) throw new BelayError("setup", problemOf(store, row, unsealed));
  return { name: row.name, value: unsealed.value, hosts: JSON.parse(row.hosts) as string[] };
}

function problemOf({ settings }: SecretStore, { name }: Secret, unsealed: Unsealed & { ok: false }): string {
  const why = whyUnreadable(`The secret ${name}`, unsealed, keySourceOf(settings));
  return `${why} To start afresh, run "belay secret remove ${name}" and set it again.`;
}

function listingOf({ name, hosts, savedBy, savedAt }: Secret, problem: string | null): SecretListing {
  const by = actorSchema.parse(JSON.parse(savedBy));
  return { name, hosts: JSON.parse(hosts) as string[], savedBy: by, savedAt: savedAt.toISOString(), problem };
}

function checkedHost(written: string): string {
  const [pattern] = hostRules({ hosts: [written.trim()] }, [], []).listed;
  if (pattern) return pattern.port === undefined ? pattern.host : `${pattern.host}:${pattern.port}`;
  const fix = "Write it as host, host:port or *.domain, with no scheme or path.";
  throw new BelayError("bad_input", `"${oneLine(written, 80)}" is not a host. ${fix}`);
}
