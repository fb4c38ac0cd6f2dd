import { readFileSync } from "node:fs";
import { join } from "node:path";
import { reportProgress } from "../../server/machine/progress.mjs";
import { runTethered } from "../../server/machine/tether.mjs";

/** npm's record of what it installed, which it writes last. */
const INSTALL_RECORD = "node_modules/.package-lock.json";
/** An npm that started this process passes down where and how it installs. */
const OF_OUTER_NPM = /^npm_config_(local_prefix|global|location|workspaces?|dry_run|allow_scripts)$/i;

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

/**
 * @param {string} root
 * @returns {boolean}
 */
export function dependenciesMatchLockfile(root) {
  const installed = packagesIn(join(root, INSTALL_RECORD));
  const locked = packagesIn(join(root, "package-lock.json"));
  if (!installed || !locked) return false;
  return Object.entries(locked).every(([path, { version, optional }]) => {
    if (path === "") return true;
    // Optional packages for other platforms are absent by design.
    return installed[path] ? installed[path].version === version : optional;
  });
}

/**
 * @param {string} root
 * @returns {Promise<void>}
 */
export async function installDependencies(root) {
  reportProgress("Installing dependencies...");
  const args = ["ci", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--loglevel=error"];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_OUTER_NPM.test(name)));
  const { ok, output } = await runTethered("npm", args, { cwd: root, env });
  if (ok) return;
  process.stderr.write(output);
  throw new Error(
    "The dependencies were not installed. Fix the error above (is the registry reachable?) and try again.",
  );
}

/**
 * @param {string} lockfile
 * @returns {Packages | undefined}
 */
function packagesIn(lockfile) {
  try {
    return JSON.parse(readFileSync(lockfile, "utf8")).packages;
  } catch {
    return undefined;
  }
}
