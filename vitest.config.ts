import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)).replace(/\/$/, "") } },
  test: {
    include: ["{server,cli,workers,components,scripts,e2e}/**/*.test.ts"],
    // Tests start real databases and sandboxes, so these only catch hangs.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
