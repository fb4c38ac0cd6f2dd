import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { roleIn, type Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { lockAccess } from "./access-change";
import { HOME_ORGANISATION, operator, type Caller } from "./caller";
import { insertInvitation, type Invited } from "./invitations";
import { unscoped } from "./scope";

const MAX_ORGANISATIONS = 200;

export interface OrganisationView {
  id: string;
  name: string;
  /** The caller's role in it. */
  role: Role;
  /** Whether the caller is acting in it. */
  current: boolean;
}

/** Oldest first: a person's own, a token's one, or all of them for the operator. */
export async function organisationsOf(database: Database, caller: Caller): Promise<OrganisationView[]> {
  const { actor, organisationId } = caller;
  const [theirs, own] = [{ userId: actor.id }, { id: organisationId }];
  const rows = await unscoped(database).prisma.organisation.findMany({
    where: { operator: {}, token: own, dial: own, canary: own, person: { members: { some: theirs } } }[actor.kind],
    include: { members: { where: theirs } },
    orderBy: { createdAt: "asc" },
  });
  return rows.map(({ id, name, members: [member] }) => ({
    id,
    name,
    role: roleIn(member ?? caller),
    current: id === organisationId,
  }));
}

/** Its first owner is whoever `ownerEmail` invites, or else the person who makes it. */
export function createOrganisation(
  database: Database,
  { actor }: Caller,
  name: string,
  ownerEmail: string | undefined,
): Promise<{ id: string; invited?: Invited }> {
  if (ownerEmail === undefined && actor.kind === "token") {
    throw new BelayError("bad_input", "A token cannot own an organisation. Name its first owner's e-mail address.");
  }
  const id = newId("org");
  return audited(database, { target: id, name, owner: ownerEmail }, async (tx) => {
    await lockAccess(tx, HOME_ORGANISATION);
    if ((await tx.organisation.count()) >= MAX_ORGANISATIONS) {
      throw new BelayError("conflict", `An installation can have ${MAX_ORGANISATIONS} organisations.`);
    }
    await tx.organisation.create({ data: { id, name, projects: { create: { id: newId("prj"), name: "Default" } } } });
    const owner = { organisationId: id, role: "owner" } as const;
    if (ownerEmail) return { id, invited: await insertInvitation(tx, { ...owner, email: ownerEmail, by: actor }) };
    if (actor.kind === "person") await tx.member.create({ data: { id: newId("mem"), userId: actor.id, ...owner } });
    return { id };
  });
}

export async function switchOrganisation(database: Database, caller: Caller, id: string): Promise<OrganisationView> {
  const wanted = (await organisationsOf(database, caller)).find((each) => each.id === id);
  if (!wanted) throw noSuchOrganisation(id);
  if (caller.sessionId === undefined) {
    const others = "A token stays in its own, and the server's command line takes BELAY_ORGANISATION.";
    throw new BelayError("bad_input", `Only a signed-in person switches organisations. ${others}`);
  }
  await audited(unscoped(database), {}, (tx) =>
    tx.session.updateMany({ where: { id: caller.sessionId }, data: { organisationId: id } }),
  );
  return { ...wanted, current: true };
}

/** The operator, in the organisation with this id or name. With neither, in the first one. */
export async function operatorIn({ pool }: Database, given: string | undefined): Promise<Caller> {
  if (!given) return operator();
  const { rows } = await pool.query<{ id: string }>(
    "SELECT id FROM organisations WHERE lower($1) IN (id, lower(name))",
    [oneLine(given)],
  );
  const found = rows.find(({ id }) => id === given) ?? (rows.length === 1 ? rows[0] : undefined);
  if (found) return { ...operator(), organisationId: found.id };
  if (rows.length === 0) throw noSuchOrganisation(given);
  const ids = rows.map(({ id }) => id).join(" or ");
  throw new BelayError("bad_input", `Several organisations are named "${oneLine(given)}". Give its id: ${ids}.`);
}

function noSuchOrganisation(given: string): BelayError {
  return new BelayError("not_found", `There is no organisation "${oneLine(given)}". "belay organisation" lists them.`);
}
