/** `dismissed` is a failure that no longer waits for a person. */
export const FIRING_STATUSES = ["waiting", "started", "skipped", "failed", "dismissed"] as const;
export type FiringStatus = (typeof FIRING_STATUSES)[number];

/** A webhook trigger's id follows it. The forges' webhooks are below it too. */
export const HOOKS_PREFIX = "/api/hooks/";
