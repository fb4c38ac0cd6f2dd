import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../server/machine/build-step.mjs";

const HEADING = `Belay is built from these packages. Parts of some are bundled into dist/ and .next/, under the terms below.`;
const NOTICE = /^(licen[cs]e|copying|notice)([.-][\w.-]*)?$/i;

/**
 * A bundled package is not installed beside Belay, so its notice has to travel in the tarball.
 * @param {string} root
 * @returns {void}
 */
export function writeLicences(root) {
  /** @type {{ packages: Record<string, { version: string, license?: string }> }} */
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const [path, { version, license = "not stated" }] of Object.entries(packages)) {
    if (path === "" || !existsSync(join(root, path))) continue;
    const text = noticesIn(join(root, path)) || `Licence: ${license}`;
    holders.set(text, [...(holders.get(text) ?? []), `${path.split("node_modules/").at(-1)} ${version}`]);
  }
  const sections = [...holders].map(([text, names]) => `${"=".repeat(80)}\n${names.join("\n")}\n\n${text}`);
  replaceFile(join(root, "dist", "LICENSES.txt"), `${[HEADING, ...sections].join("\n\n")}\n`);
}

/**
 * @param {string} folder
 * @returns {string}
 */
function noticesIn(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE.test(entry.name))
    .map(({ name }) => readFileSync(join(folder, name), "utf8").trim())
    .join("\n\n");
}
