/** Weakest first. Each may do all that those before it may. */
export const ROLES = ["viewer", "reviewer", "author", "lead", "owner"] as const;
export type Role = (typeof ROLES)[number];

export const ROLE_WORDS: Record<Role, string> = {
  viewer: "Reads runs, receipts and metrics.",
  reviewer: "Also answers approvals and reviews results.",
  author: "Also starts and steers runs, and writes contracts, memory and documents.",
  lead: "Also sets policy, tools, secrets, projects and limits, and reads the audit log.",
  owner: "Also manages members and invitations, and everyone's tokens.",
};

export function holds(role: Role, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export function weakerOf(one: Role, other: Role): Role {
  return holds(one, other) ? other : one;
}

/** A stored role that this version does not know counts as the weakest. */
export function roleIn({ role }: { role: string }): Role {
  return ROLES.find((each) => each === role) ?? "viewer";
}
