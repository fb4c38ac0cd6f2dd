export const UPKEEP_NAMES = ["stale-docs", "dead-code", "dependencies", "flaky-tests"] as const;
export type UpkeepName = (typeof UPKEEP_NAMES)[number];

/** Each has a morning of its own, so that they never change the same files at once. */
export const UPKEEP: Record<UpkeepName, { title: string; summary: string; cron: string }> = {
  "stale-docs": {
    title: "Stale docs",
    summary: "Corrects Markdown that names a file, a script or a make target which is gone.",
    cron: "0 5 * * mon",
  },
  "dead-code": {
    title: "Dead code",
    summary: "Removes what knip, vulture or rustc finds unused.",
    cron: "0 5 * * tue",
  },
  dependencies: {
    title: "Dependency updates",
    summary: "Moves the lock file to the newest versions that the manifest allows.",
    cron: "0 5 * * wed",
  },
  "flaky-tests": {
    title: "Flaky tests",
    summary: "Runs the tests ten times over, and removes the cause of one that fails.",
    cron: "0 5 * * thu",
  },
};
