import { spawnSync } from "node:child_process";
import { lchownSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ uid: number, gid: number }} Account */

/**
 * Postgres refuses to run as root, so root gives the folder to an unprivileged account. Others run it as themselves.
 * @param {string} folder
 * @returns {Account | undefined}
 */
export function handOverIfRoot(folder) {
  if (process.getuid?.() !== 0) return undefined;
  const { uid, gid } = statSync(folder);
  if (uid !== 0) return { uid, gid };
  // Not `nobody` if it can be helped: other programs share that account.
  const account = lookUp("postgres") ?? lookUp("daemon") ?? lookUp("nobody");
  if (!account) throw new Error("Postgres cannot run as root, and there is no postgres account to run it as");
  // A restored backup may be all root's. The folder goes last, as its owner marks the hand-over as done.
  for (const entry of [...readdirSync(folder, { recursive: true, encoding: "utf8" }), "."]) {
    lchownSync(join(folder, entry), account.uid, account.gid);
  }
  return account;
}

/**
 * @param {string} name
 * @returns {Account | undefined}
 */
function lookUp(name) {
  const { stdout } = spawnSync("id", [name], { encoding: "utf8" });
  const ids = /uid=(\d+).*? gid=(\d+)/.exec(stdout ?? "");
  return ids ? { uid: Number(ids[1]), gid: Number(ids[2]) } : undefined;
}
