export const MAX_ENDPOINTS = 50;
export const MAX_RECIPIENTS = 20;
export const MAX_URL_CHARACTERS = 2000;
export const MAX_OVERLAP_HOURS = 168;

/** For one attempt, from its claim to the receiver's answer. */
export const ATTEMPT_TIMEOUT_MS = 15_000;
/** How long a claim keeps other workers off a delivery. It outlasts the attempt, so two never overlap. */
export const CLAIM_MS = 30_000;
export const KEEP_DELIVERIES_DAYS = 30;
export const MAX_ATTEMPTS_SHOWN = 100;
