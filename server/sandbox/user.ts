import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { BelayError, messageOf } from "@/server/base/errors";

export interface User {
  uid: number;
  gid: number;
}

/** An id that distributions leave unassigned, so that no service of the host shares it. */
const UNPRIVILEGED: User = { uid: 60_999, gid: 60_999 };

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

export function commandUser(): User {
  return isRoot() ? UNPRIVILEGED : { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
}

export async function giveTo({ uid, gid }: User, folders: string[]): Promise<void> {
  try {
    // chown walks by descriptor, so a folder swapped for a symlink on the way cannot lead it elsewhere.
    await promisify(execFile)("chown", ["-hRP", `${uid}:${gid}`, ...folders], {
      env: { ...process.env, PATH: "/usr/bin:/bin:/usr/sbin" },
    });
  } catch (error) {
    const cause = messageOf(error).trim().split("\n").at(-1);
    throw new BelayError(
      "setup",
      `The sandbox's user cannot own its folders (${cause}). Run Belay as an ordinary user.`,
    );
  }
}
