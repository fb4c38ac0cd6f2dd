import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audited } from "@/server/database/audit";
import type { ForgeConnection } from "@/server/database/generated/client";
import { listsHostOf } from "@/server/outbound/host-rules";
import { FORGE_TITLES, MAX_FORGES, tokenSecretOf, type ForgeKind } from "@/server/project/forges";
import type { Actor } from "@/server/run/records";
import { checkedValue } from "@/server/secrets/value";
import { isAddressOf, readAddress, type Address } from "./address";
import { CLIENTS } from "./clients";
import { connectionRow, connectionRows, type ForgeStore } from "./connections";
import { newSealedSecret, storeToken, webhookSecretOf } from "./credentials";
import { ForgeError } from "./errors";
import { openForge } from "./open";

export interface Manager extends ForgeStore {
  organisationId: string;
  actor: Actor;
}

export interface NewConnection {
  name?: string | undefined;
  kind: ForgeKind;
  url: string;
  forgeUrl?: string | undefined;
  token: string;
  targets: string[];
  merge: boolean;
}

/** Tries the token first, so that a connection that is stored has worked. */
export async function addConnection(store: Manager, written: NewConnection): Promise<ForgeConnection> {
  const { settings, database, organisationId, projectId, actor } = store;
  const { kind, name = kind, merge } = written;
  const address = readAddress(kind, written.url, written.forgeUrl);
  const url = new URL(address.url);
  if (url.protocol === "http:" && !listsHostOf(settings.allowHosts, url)) {
    const fix = "Use https, or list the host in BELAY_ALLOW_HOSTS.";
    throw new BelayError("bad_input", `A token is not sent over plain http to ${url.host}. ${fix}`);
  }
  await requireRoom(store, name, address);
  const token = checkedToken(written.token);
  const facts = await tryToken(store, { kind, ...address }, token);

  const owner = { id: newId("forge"), projectId, name };
  const sealed = await newSealedSecret(settings, owner);
  const [targets, createdBy] = [JSON.stringify(written.targets), JSON.stringify(actor)];
  const data = { ...owner, ...address, ...facts, organisationId, kind, sealed, targets, merge, createdBy };
  const row = await audited(database, { target: name, kind, ...address, merge, targets }, async (tx) => {
    const [made] = await tx.forgeConnection.createManyAndReturn({ data, skipDuplicates: true });
    if (!made) throw nameTaken(name);
    return made;
  });
  // Only the request that made the row stores a token under its name.
  await storeToken(store, name, token, actor).catch(async (error: unknown) => {
    await database.prisma.forgeConnection.deleteMany({ where: { id: row.id } });
    throw error;
  });
  return row;
}

export async function requireRoom(store: ForgeStore, name: string, { url, repository }: Address): Promise<void> {
  const rows = await connectionRows(store);
  if (rows.length >= MAX_FORGES) {
    throw new BelayError("bad_input", `A project has at most ${MAX_FORGES} forge connections. Remove one first.`);
  }
  const same = rows.find((row) => isAddressOf(row, `${url}/${repository}`));
  if (same) throw new BelayError("conflict", `The project is connected to ${repository} already, as ${same.name}.`);
  if (rows.some((row) => row.name === name)) throw nameTaken(name);
  const secret = { projectId: store.projectId, name: tokenSecretOf(name) };
  if (await store.database.prisma.secret.count({ where: secret })) {
    const fix = "Remove that secret, or give the connection another name.";
    throw new BelayError("conflict", `The token would take the place of the secret ${secret.name}. ${fix}`);
  }
}

function nameTaken(name: string): BelayError {
  return new BelayError("conflict", `The project has a forge connection named ${name}. Give this one another name.`);
}

export async function updateConnection(
  store: Manager,
  name: string | undefined,
  change: { token?: string | undefined; targets?: string[] | undefined; merge?: boolean | undefined },
): Promise<ForgeConnection> {
  const row = await connectionRow(store, name);
  const token = change.token === undefined ? undefined : checkedToken(change.token);
  const facts = token && {
    ...(await tryToken(store, { ...row, kind: row.kind as ForgeKind }, token)),
    quietUntil: null,
  };
  if (token) await storeToken(store, row.name, token, store.actor);
  const grants = { merge: change.merge, targets: change.targets && JSON.stringify(change.targets) };
  return audited(store.database, { target: row.name, ...grants, newToken: Boolean(token) }, (tx) =>
    tx.forgeConnection.update({ where: { id: row.id }, data: { ...facts, ...grants } }),
  );
}

export async function registerWebhook(store: ForgeStore, row: ForgeConnection, url: string): Promise<ForgeConnection> {
  const { forge } = await openForge(store, row.id);
  const secret = await webhookSecretOf(store.settings, row);
  await asked(async () => {
    if (!(await forge.repository()).mayAdminister) {
      const fix = "Add the webhook by hand, with the connection's address and secret.";
      throw new BelayError("conflict", `${row.login} may not add webhooks to ${row.repository}. ${fix}`);
    }
    await forge.registerWebhook({ url, secret });
    if (row.webhookUrl && row.webhookUrl !== url) await forge.removeWebhook(row.webhookUrl);
  });
  return audited(store.database, { target: row.name, url }, (tx) =>
    tx.forgeConnection.update({ where: { id: row.id }, data: { webhookUrl: url } }),
  );
}

/** The forge's webhook has the old secret until it is registered again. */
export async function rotateWebhookSecret(store: ForgeStore, row: ForgeConnection): Promise<ForgeConnection> {
  const sealed = await newSealedSecret(store.settings, row);
  return audited(store.database, { target: row.name }, (tx) =>
    tx.forgeConnection.update({ where: { id: row.id }, data: { sealed } }),
  );
}

/** A forge that is gone must not keep its connection here, so `leftOver` says what could not be undone there. */
export async function removeConnection(
  store: ForgeStore,
  name: string,
): Promise<{ name: string; leftOver: string | null }> {
  const row = await connectionRow(store, name);
  let leftOver: string | null = null;
  try {
    if (row.webhookUrl) await (await openForge(store, row.id)).forge.removeWebhook(row.webhookUrl);
  } catch (error) {
    if (!(error instanceof ForgeError || error instanceof BelayError)) throw error;
    leftOver = `Its webhook is still on the forge, and must be deleted there. ${error.message}`;
  }
  await audited(store.database, { target: row.name }, async (tx) => {
    await tx.forgeConnection.deleteMany({ where: { id: row.id } });
    await tx.secret.deleteMany({ where: { projectId: row.projectId, name: tokenSecretOf(row.name) } });
  });
  return { name: row.name, leftOver };
}

function checkedToken(written: string): string {
  const token = checkedValue(written, "the token");
  if (/^[!-~]+$/.test(token)) return token;
  throw new BelayError("bad_input", "The token holds a space or a character that no forge uses. Copy it again.");
}

function tryToken(
  { settings }: ForgeStore,
  { kind, url, repository }: Address & { kind: ForgeKind },
  token: string,
): Promise<{ login: string; defaultBranch: string }> {
  const forge = CLIENTS[kind]({ url, repository, token, way: settings });
  return asked(async () => {
    const [login, { defaultBranch }] = [await forge.self(), await forge.repository()];
    if (defaultBranch) return { login, defaultBranch };
    throw new BelayError(
      "bad_input",
      `${FORGE_TITLES[kind]} names no default branch for ${repository}. Push a first commit.`,
    );
  });
}

/** Gives a forge's failure the status of a request that a person can mend or repeat. */
async function asked<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    throw new BelayError(error.isRateLimit ? "too_many" : "bad_input", error.message, { cause: error });
  }
}
