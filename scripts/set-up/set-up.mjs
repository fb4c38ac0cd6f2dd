import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildIfStale, explainBuildFailure, isCheckout, isCurrent } from "../../server/machine/build-step.mjs";
import { STEPS } from "./steps.mjs";

const EXIT_SET_UP_FAILED = 4;

export const ROOT = dirname(dirname(dirname(fileURLToPath(import.meta.url))));

/**
 * Installs the dependencies and builds the command line, as far as either is needed.
 * @returns {Promise<void>}
 */
export async function setUp() {
  if (!isCheckout(ROOT)) return requireBuilt();
  if (STEPS.every((step) => isCurrent(ROOT, step))) return;
  const { withLock } = await import("../../server/machine/lock.mjs");
  const { reportProgress } = await import("../../server/machine/progress.mjs");
  const { dependenciesMatchLockfile, installDependencies } = await import("./dependencies.mjs");
  await withLock(
    join(ROOT, "dist", "set-up", "set-up.lock"),
    async () => {
      if (!dependenciesMatchLockfile(ROOT)) await installDependencies(ROOT);
      for (const step of STEPS) await buildIfStale(ROOT, step);
    },
    () => reportProgress("Waiting for another process to finish setting up..."),
  );
}

/** @returns {void} */
function requireBuilt() {
  if (existsSync(join(ROOT, "dist", "main.js"))) return;
  throw new Error(
    `${ROOT} was packed without being built, as happens when npm may run no scripts. Pack or install it again with --ignore-scripts=false.`,
  );
}

/**
 * @param {unknown} error
 * @returns {never}
 */
export function exitOnSetUpFailure(error) {
  console.error(`belay: ${explainBuildFailure(ROOT, error)}`);
  process.exit(EXIT_SET_UP_FAILED);
}
