import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Makes a machine where no sandbox starts: writes a failing `bwrap` into `folder` and returns a PATH with it first.
 * Like a real one that the system blocks, it still tells its version.
 */
export function pathWithBlockedBubblewrap(folder: string, error = "setting up uid map: Permission denied"): string {
  const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo bubblewrap 0.9.0\ncat >&2 <<'END'\nbwrap: ${error}\nEND\nexit 1\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "bwrap"), script, { mode: 0o755 });
  return `${folder}:${process.env.PATH}`;
}
