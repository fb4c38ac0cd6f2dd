// Plain JavaScript, because set-up runs it before anything is installed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const NOT_AN_INPUT = /^\.|^testing$|\.test\.\w+$/;

/**
 * @typedef {object} BuildStep
 * @property {string} name
 * @property {string[]} inputs Files and folders, relative to the root. One that is absent counts as empty.
 * @property {string[]} outputs
 * @property {(root: string) => Promise<void>} build
 */

/** @typedef {{ stats: string, content: string }} Stamp */

/**
 * An installed package ships built, and has no lockfile to build from.
 * @param {string} root
 * @returns {boolean}
 */
export function isCheckout(root) {
  return existsSync(join(root, "package-lock.json"));
}

/**
 * Sizes and times decide when they are unchanged. Otherwise content does, so a copied or touched tree is not rebuilt.
 * @param {string} root
 * @param {BuildStep} step
 * @returns {boolean}
 */
export function isCurrent(root, step) {
  const stamp = readStamp(stampPath(root, step));
  if (!stamp || !step.outputs.every((output) => existsSync(join(root, output)))) return false;
  const files = step.inputs.flatMap((input) => filesAt(root, input));
  const stats = statsOf(root, files);
  if (stats === stamp.stats) return true;
  if (contentOf(root, files) !== stamp.content) return false;
  try {
    writeStamp(stampPath(root, step), { stats, content: stamp.content });
  } catch {
    // A read-only tree compares content each time.
  }
  return true;
}

/**
 * The caller holds a lock.
 * @param {string} root
 * @param {BuildStep} step
 * @returns {Promise<void>}
 */
export async function buildIfStale(root, step) {
  if (isCurrent(root, step)) return;
  // Taken first, so that an edit during the build leads to another.
  const files = step.inputs.flatMap((input) => filesAt(root, input));
  const stamp = { stats: statsOf(root, files), content: contentOf(root, files) };
  rmSync(stampPath(root, step), { force: true });
  await step.build(root);
  writeStamp(stampPath(root, step), stamp);
}

/**
 * @param {string} root
 * @param {unknown} error
 * @returns {string}
 */
export function explainBuildFailure(root, error) {
  const { code = "", message } = /** @type {NodeJS.ErrnoException} */ (error);
  if (!["EACCES", "EPERM", "EROFS"].includes(code)) return message;
  return `${root} needs building, and this user cannot write to it. Run "npm run build" there as its owner.`;
}

/**
 * Readers see the old file or the new one, never a part.
 * @param {string} path
 * @param {string} text
 * @returns {void}
 */
export function replaceFile(path, text) {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, text);
  renameSync(draft, path);
}

/**
 * @param {string} root
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(root, path) {
  const found = statSync(`${root}/${path}`, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found ? [path] : [];
  return readdirSync(`${root}/${path}`, { withFileTypes: true })
    .filter((entry) => !NOT_AN_INPUT.test(entry.name))
    .flatMap((entry) => (entry.isFile() ? `${path}/${entry.name}` : filesAt(root, `${path}/${entry.name}`)))
    .toSorted();
}

/**
 * @param {string} root
 * @param {string[]} files
 * @returns {string}
 */
function statsOf(root, files) {
  return files
    .map((file) => {
      const found = statSync(`${root}/${file}`, { throwIfNoEntry: false });
      return `${file} ${found?.size} ${found?.ctimeMs}`;
    })
    .join("\n");
}

/**
 * @param {string} root
 * @param {string[]} files
 * @returns {string}
 */
function contentOf(root, files) {
  const hash = createHash("sha256");
  for (const file of files) {
    const bytes = readFileSync(join(root, file));
    hash.update(`${file}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}

/**
 * @param {string} root
 * @param {BuildStep} step
 * @returns {string}
 */
function stampPath(root, step) {
  return join(root, "dist", "set-up", `${step.name}.json`);
}

/**
 * @param {string} path
 * @returns {Stamp | undefined}
 */
function readStamp(path) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

/**
 * @param {string} path
 * @param {Stamp} stamp
 * @returns {void}
 */
function writeStamp(path, stamp) {
  replaceFile(path, JSON.stringify(stamp));
}
