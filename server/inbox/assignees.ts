import { BelayError } from "@/server/base/errors";
import { holds, roleIn, ROLES } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Assignee } from "@/server/run/inbox";
import type { Actor } from "@/server/run/records";

export interface Member extends Assignee {
  memberId: string;
  role: string;
}

interface Asker {
  organisationId: string;
  actor: Actor;
}

const MEMBERS = `
  SELECT users.id, name, email, members.id AS "memberId", role FROM members JOIN users ON users.id = user_id
  WHERE organisation_id = $1`;

/** The member who is asking, or who made the token that is. The operator is none. */
export async function ownMember({ pool }: Database, { organisationId, actor }: Asker): Promise<Member | undefined> {
  const { rows } = await pool.query<Member>(`${MEMBERS} AND users.id = $2`, [organisationId, actor.owner ?? actor.id]);
  return rows[0];
}

/** `who` is "me", an e-mail address or a user's id. */
export async function findMember(database: Database, asker: Asker, who: string): Promise<Member> {
  if (who === "me") {
    const own = await ownMember(database, asker);
    if (own) return own;
    throw new BelayError("bad_input", `${oneLine(asker.actor.name)} is no member. Name a member by e-mail address.`);
  }
  const { rows } = await database.pool.query<Member>(`${MEMBERS} AND (users.id = $2 OR lower(email) = lower($2))`, [
    asker.organisationId,
    who,
  ]);
  if (rows[0]) return rows[0];
  throw new BelayError("not_found", `There is no member "${oneLine(who)}". "belay inbox assignees" lists them.`);
}

/** The members who may answer, by e-mail address, from the one after `after`. */
export async function listAssignees(
  { pool }: Database,
  organisationId: string,
  after: string,
  limit: number,
): Promise<Assignee[]> {
  const { rows } = await pool.query<Member>(`${MEMBERS} AND role = ANY($2) AND email > $3 ORDER BY email LIMIT $4`, [
    organisationId,
    ROLES.filter((role) => holds(role, "reviewer")),
    after,
    limit,
  ]);
  return rows.map(assigneeOf);
}

/** Gives the item to the member, or with none, to nobody. */
export async function assign(database: Database, id: string, member: Member | undefined): Promise<Assignee | null> {
  if (member && !holds(roleIn(member), "reviewer")) {
    throw new BelayError("bad_input", `${oneLine(member.name)} is a viewer, and cannot answer. Choose another member.`);
  }
  await audited(database, { target: id, assignee: member?.id ?? null }, async (tx) => {
    const { count } = await tx.inboxItem.updateMany({ where: { id }, data: { assigneeId: member?.memberId ?? null } });
    if (count === 0) throw notWaiting(id);
  });
  return member ? assigneeOf(member) : null;
}

export function notWaiting(id: string): BelayError {
  return new BelayError("not_found", `Nothing with the id "${oneLine(id)}" waits. "belay inbox" lists what does.`);
}

function assigneeOf({ id, name, email }: Member): Assignee {
  return { id, name, email };
}
