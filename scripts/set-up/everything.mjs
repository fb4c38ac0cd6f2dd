import { ROOT, setUp } from "./set-up.mjs";

/**
 * Builds all that `belay up` would, so that the checkout can then be read-only.
 * @returns {Promise<void>}
 */
export async function buildEverything() {
  await setUp();
  /** @type {typeof import("../../server/machine/dashboard-build")} */
  const { ensureDashboardBuilt } = await load("server/machine/dashboard-build.ts");
  /** @type {typeof import("../../server/machine/api-build")} */
  const { ensureApiBuilt } = await load("server/machine/api-build.ts");
  await Promise.all([ensureDashboardBuilt(), ensureApiBuilt()]);
}

/**
 * Installs the programs that the tests run.
 * @returns {Promise<{ chromium: string }>}
 */
export async function ensureTestPrograms() {
  /** @type {typeof import("../../server/machine/programs")} */
  const { ensureProgram } = await load("server/machine/programs.ts");
  /** @type {typeof import("../../server/machine/settings")} */
  const { readSettings } = await load("server/machine/settings.ts");
  const settings = readSettings();
  await ensureProgram("bubblewrap", settings);
  await ensureProgram("postgres", settings);
  await ensureProgram("redis", settings);
  return { chromium: await ensureProgram("chromium", settings) };
}

/**
 * @param {string} path
 * @returns {Promise<any>}
 */
async function load(path) {
  // esbuild may have been installed only a moment ago.
  const { importSource } = await import("./bundle.mjs");
  return importSource(ROOT, path);
}
