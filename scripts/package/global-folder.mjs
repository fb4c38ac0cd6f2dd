import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * For `npm install --global GIT_URL`, npm runs a second npm in a temporary clone. That one inherits --global, and so
 * replaces the folder that is being installed with a link to the clone, which is later deleted. This puts a folder back.
 *
 * Dependencies that were in the folder are lost with it. So package.json has `bundleDependencies`: npm unpacks a package
 * that has some before any of its dependencies.
 * @param {string} root
 * @param {Record<string, string | undefined>} env
 * @returns {void}
 */
export function freeGlobalFolder(root, { npm_config_global_prefix: prefix }) {
  if (!prefix || !basename(root).startsWith("git-clone")) return;
  const folder = join(prefix, "lib", "node_modules", "belay");
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== realpathSync(root)) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
