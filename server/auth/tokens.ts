import { randomBytes } from "node:crypto";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { holds, roleIn, weakerOf, type Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import { audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { ApiToken, Prisma } from "@/server/database/generated/client";
import { partyOf } from "@/server/run/records";
import { changingAccess, revokeTokens } from "./access-change";
import type { Caller } from "./caller";

const MAX_LIVE_TOKENS = 1000;

export interface TokenTerms {
  /** By default the maker's, and at most a lead's. */
  role?: Role | undefined;
  projectId?: string | undefined;
  readOnly?: boolean | undefined;
  lifetimeMs?: number | undefined;
  /** The e-mail address of the member whom the token counts as. Only the operator may name one. */
  member?: string | undefined;
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Only the token's hash is stored, so this is the one time it can be read. */
export function createToken(
  database: Database,
  caller: Caller,
  name: string,
  { projectId, readOnly = false, lifetimeMs, ...terms }: TokenTerms = {},
): Promise<{ token: string; row: ApiToken }> {
  const { organisationId, actor } = caller;
  return changingAccess(database, organisationId, async (tx) => {
    const owner = await ownerOf(tx, caller, terms.member);
    const role = terms.role ?? weakerOf(owner.role, "lead");
    if (!holds(owner.role, role)) {
      throw new BelayError("forbidden", `A token cannot do more than its maker, whose role is ${owner.role}.`);
    }
    if ((await tx.apiToken.count({ where: { organisationId, ownerId: owner.id, ...isLive() } })) >= MAX_LIVE_TOKENS) {
      throw new BelayError("conflict", `One maker can have ${MAX_LIVE_TOKENS} live tokens. Revoke some first.`);
    }
    const parent = actor.kind === "token" ? await tx.apiToken.findUnique({ where: { id: actor.id } }) : null;
    if (parent?.revokedAt) throw new BelayError("unauthorized", "This token has just been revoked.");
    const ends = Math.min(Date.now() + (lifetimeMs ?? Infinity), parent?.expiresAt?.getTime() ?? Infinity);
    const expiresAt = ends === Infinity ? null : new Date(ends);

    const token = `belay_${newSecret()}`;
    const maker = { ownerId: owner.id, parentId: parent?.id, madeBy: owner.name };
    const limits = { role, projectId, readOnly, expiresAt };
    const row = await tx.apiToken.create({
      data: { id: newId("tok"), organisationId, name, hash: sha256(token), ...maker, ...limits },
    });
    const facts = { name, ...limits, expiresAt: expiresAt?.toISOString(), member: terms.member };
    await audit(database, tx, { target: row.id, ...facts });
    return { token, row };
  });
}

/** Also revokes the tokens that it made, and theirs. Revoking twice changes nothing. */
export function revokeToken(database: Database, caller: Caller, id: string): Promise<string[]> {
  return changingAccess(database, caller.organisationId, async (tx) => {
    const row = await tx.apiToken.findFirst({ where: { AND: [{ id }, tokensOf(caller)] } });
    if (!row) throw new BelayError("not_found", `There is no token "${oneLine(id)}". "belay token list" lists them.`);
    const revoked = await revokeTokens(tx, caller.organisationId, [id]);
    await audit(database, tx, { target: id, name: row.name, revoked: revoked.length });
    return revoked;
  });
}

/** The tokens that a caller may see and revoke. A token does not get at the other tokens of its maker. */
export function tokensOf({ organisationId, actor, role }: Caller): Prisma.ApiTokenWhereInput {
  if (role === "owner") return { organisationId };
  if (actor.kind !== "token") return { organisationId, ownerId: actor.id };
  return { organisationId, OR: [{ id: actor.id }, { parentId: actor.id }] };
}

export function isLive(): Prisma.ApiTokenWhereInput {
  return { revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] };
}

async function ownerOf(
  tx: Prisma.TransactionClient,
  { organisationId, actor, role }: Caller,
  email: string | undefined,
): Promise<{ id: string | null; name: string; role: Role }> {
  if (email === undefined) {
    // Until a second member joins, a token from the operator is the only way to be someone else.
    const standsAlone = actor.kind === "operator" && (await tx.member.count({ where: { organisationId } })) < 2;
    return { id: standsAlone ? null : partyOf(actor), name: actor.name, role };
  }
  if (actor.kind !== "operator") throw new BelayError("forbidden", "Only the operator makes tokens for other members.");
  const member = await tx.member.findFirst({ where: { organisationId, user: { email } }, include: { user: true } });
  if (member) return { id: member.userId, name: member.user.name, role: roleIn(member) };
  throw new BelayError("not_found", `${email} is not a member. "belay member list" lists them.`);
}

interface Found {
  id: string;
  name: string;
  organisationId: string;
  ownerId: string | null;
  role: string;
  /** Of the person who made it, today. */
  ownerRole: string | null;
  projectId: string | null;
  readOnly: boolean;
  expiresAt: Date | null;
  revokedAt: Date | null;
  isUnnoted: boolean;
}

const FIND = `
  SELECT token.id, name, token.organisation_id AS "organisationId", owner_id AS "ownerId", token.role,
    members.role AS "ownerRole", project_id AS "projectId", read_only AS "readOnly", expires_at AS "expiresAt",
    revoked_at AS "revokedAt", coalesce(last_used_at < now() - interval '1 minute', true) AS "isUnnoted"
  FROM api_tokens AS token
  LEFT JOIN members ON user_id = owner_id AND members.organisation_id = token.organisation_id
  WHERE hash = $1`;

/** Undefined for a token that was never made. One that has ended is refused with the reason. */
export async function callerOfToken({ pool }: Database, token: string): Promise<Caller | undefined> {
  const [row] = (await pool.query<Found>({ name: "find-token", text: FIND, values: [sha256(token)] })).rows;
  if (!row) return undefined;
  const { id, name, organisationId, ownerId, ownerRole, expiresAt } = row;
  const isPersons = ownerId !== null && !/^(tok_|operator$)/.test(ownerId);
  const isOrphan = isPersons && ownerRole === null;
  const hasExpired = expiresAt !== null && expiresAt <= new Date();
  if (row.revokedAt || isOrphan || hasExpired) {
    const end = row.revokedAt || isOrphan ? "was revoked" : `expired at ${expiresAt?.toISOString()}`;
    throw new BelayError("unauthorized", `This token ${end}. Make another with "belay token create NAME".`);
  }
  if (row.isUnnoted) await pool.query("UPDATE api_tokens SET last_used_at = now() WHERE id = $1", [id]);
  return {
    organisationId,
    actor: { kind: "token", id, name, ...(ownerId !== null && { owner: ownerId }) },
    role: weakerOf(roleIn(row), roleIn({ role: ownerRole ?? row.role })),
    projectId: row.projectId ?? undefined,
    readOnly: row.readOnly,
  };
}
