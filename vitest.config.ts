import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)).replace(/\/$/, "") } },
  test: {
    include: ["{server,cli,workers,components,scripts,e2e}/**/*.test.ts"],
    // Most tests wait on other processes, so two files at a time pay off even on two cores.
    maxWorkers: 2,
    // No test mocks a module, so the files of one worker can share what they import.
    isolate: false,
    // Tests start real databases and sandboxes, so these only catch hangs.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
