import { join } from "node:path";
import { reportProgress } from "../../server/machine/progress.mjs";
import { runTethered } from "../../server/machine/tether.mjs";

/**
 * @param {string} root
 * @returns {Promise<void>}
 */
export async function generatePrismaClient(root) {
  reportProgress("Generating the database client...");
  // Generating needs no schema engine, yet Prisma downloads one unless it is shown a file.
  const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
  const args = [join(root, "node_modules/prisma/build/index.js"), "generate", "--no-hints"];
  const { ok, output } = await runTethered(process.execPath, args, { cwd: root, env });
  if (ok) return;
  process.stderr.write(output);
  throw new Error("The database client was not generated. Fix the error above and try again.");
}
