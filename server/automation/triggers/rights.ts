import { BelayError } from "@/server/base/errors";
import { holds, roleIn, weakerOf, type Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Trigger } from "@/server/database/generated/client";
import { isSameParty, type Actor } from "@/server/run/records";

export function saverOf({ savedBy }: Pick<Trigger, "savedBy">): Actor {
  return JSON.parse(savedBy) as Actor;
}

/** Why the one who saved the trigger could not start a run today. Undefined when they could. */
export async function lostRights(database: Database, trigger: Trigger): Promise<string | undefined> {
  const saver = saverOf(trigger);
  const role = await roleToday(database, trigger.organisationId, saver);
  if (role && holds(role, "author")) return undefined;
  const who = saver.kind === "token" ? `The token ${oneLine(saver.name)}` : oneLine(saver.name);
  const change = role ? `is now a ${role}` : saver.kind === "token" ? "has ended" : "is no longer a member";
  return `${who}, whose rights it acts with, ${change}. Save the trigger again to have it act with yours.`;
}

/** A trigger acts in its saver's name, so another author may not steer it. */
export function requireSaverOrLead(trigger: Trigger, { actor, role }: { actor: Actor; role: Role }): void {
  const saver = saverOf(trigger);
  if (holds(role, "lead") || isSameParty(actor, saver)) return;
  const cause = `The trigger ${trigger.name} acts with the rights of ${oneLine(saver.name)}.`;
  throw new BelayError("forbidden", `${cause} Only they or a lead may do this.`);
}

async function roleToday({ prisma }: Database, organisationId: string, actor: Actor): Promise<Role | undefined> {
  const ofMember = async (userId: string): Promise<Role | undefined> => {
    const member = await prisma.member.findFirst({ where: { organisationId, userId } });
    return member ? roleIn(member) : undefined;
  };
  if (actor.kind === "operator") return "owner";
  if (actor.kind === "person") return ofMember(actor.id);
  const token = await prisma.apiToken.findFirst({ where: { id: actor.id, organisationId, revokedAt: null } });
  if (!token || (token.expiresAt && token.expiresAt <= new Date())) return undefined;
  if (token.ownerId === null || /^(tok_|operator$)/.test(token.ownerId)) return roleIn(token);
  const ownerRole = await ofMember(token.ownerId);
  return ownerRole && weakerOf(roleIn(token), ownerRole);
}
