import { BelayError } from "@/server/base/errors";
import { holds, type Role } from "@/server/base/roles";
import { HOME_ORGANISATION, type Caller } from "./caller";

/** What a procedure or a route asks of its caller. */
export interface Requirement {
  /** The weakest role that may call it. Without one, only an owner may. */
  needs?: Role;
  /**
   * `project`: it keeps to `caller.projectId`, so a token for one project may call it.
   * `installation`: it concerns every organisation, or the server itself.
   */
  reach?: "project" | "organisation" | "installation";
}

/** The operator, and the owners of the organisation that the installation started with. */
export function runsInstallation({ actor, organisationId, role, projectId }: Caller): boolean {
  return actor.kind === "operator" || (organisationId === HOME_ORGANISATION && role === "owner" && !projectId);
}

/** Refuses a caller who may not do `what`. `changes` is whether it would change anything. */
export function requireRights(
  caller: Caller,
  what: string,
  { needs = "owner", reach = "organisation", changes }: Requirement & { changes: boolean },
): void {
  const isToken = caller.actor.kind === "token";
  if (!holds(caller.role, needs)) {
    const fix = isToken ? `Use a token made with "--role ${needs}".` : "Ask an owner to change your role.";
    refuse(`${what} needs the role ${needs}, and ${isToken ? "this token's" : "yours"} is ${caller.role}. ${fix}`);
  }
  if (changes && caller.readOnly) refuse(`${what} makes a change, and this token is read-only. Use another token.`);
  if (reach === "installation" && !runsInstallation(caller)) {
    refuse(`${what} concerns the whole installation. Only the operator and its first organisation's owners may do it.`);
  }
  if (caller.projectId !== undefined && reach !== "project") {
    refuse(`${what} concerns the whole organisation, and this token is for one project. Use another token.`);
  }
}

function refuse(message: string): never {
  throw new BelayError("forbidden", message);
}
