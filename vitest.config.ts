import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** They install or drive other programs, or tell long stories about parts that have quicker tests too. */
const ONLY_IN_FULL = [
  "e2e/browser-tool.test.ts",
  "e2e/command-agent.test.ts",
  "e2e/context.test.ts",
  "e2e/control.test.ts",
  "e2e/declared.test.ts",
  "e2e/delivery-stages.test.ts",
  "e2e/draft.test.ts",
  "e2e/honest-work.test.ts",
  "e2e/knowledge.test.ts",
  "e2e/memory.test.ts",
  "e2e/metrics.test.ts",
  "e2e/monitoring.test.ts",
  "e2e/plans.test.ts",
  "e2e/processes.test.ts",
  "e2e/recovery.test.ts",
  "e2e/streams.test.ts",
  "e2e/workflow-seams.test.ts",
  "scripts/launch.test.ts",
  "server/sandbox/registries/private.test.ts",
  "server/verify/canaries/runners.test.ts",
  "server/verify/declared/browser.test.ts",
  "server/verify/declared/read-back.test.ts",
  "server/verify/reports/runners/recognise.test.ts",
];

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)).replace(/\/$/, "") } },
  test: {
    include: ["{server,cli,workers,components,scripts,e2e}/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(process.env.BELAY_TEST_FULL === "1" ? [] : ONLY_IN_FULL)],
    // Most tests wait on other processes, so three files at a time pay off even on two cores.
    maxWorkers: 3,
    // No test mocks a module, so the files of one worker can share what they import.
    isolate: false,
    // Tests start real databases and sandboxes, so these only catch hangs.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
