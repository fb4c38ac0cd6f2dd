// What is built from what. The builders load only when one is needed, which keeps every other start quick.

/** @type {import("../../server/machine/build-step.mjs").BuildStep[]} */
export const STEPS = [
  {
    name: "prisma",
    inputs: ["prisma/schema.prisma", "package-lock.json"],
    outputs: ["server/database/generated/client.ts", "node_modules/.package-lock.json"],
    build: async (root) => (await import("./prisma-client.mjs")).generatePrismaClient(root),
  },
  {
    name: "bundle",
    inputs: ["cli", "server", "workers", "scripts/set-up", "package.json", "package-lock.json", "tsconfig.json"],
    outputs: ["dist/main.js"],
    build: async (root) => (await import("./bundle.mjs")).bundleCli(root),
  },
];
