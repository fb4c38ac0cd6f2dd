export const DEFAULTS = { stage: "unit", timeoutMinutes: 10, reruns: 1, attempts: 3, turns: 200, minutes: 60 } as const;
