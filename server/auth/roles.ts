/** Weakest first. */
export const ROLES = ["viewer", "reviewer", "author", "lead", "owner"] as const;
export type Role = (typeof ROLES)[number];
