/** A minified file is one line, and no smaller for that. */
const BYTES_PER_LINE = 500;

/** The lines that a git patch adds and removes. Null when it has a binary file, whose size is no number of lines. */
export function changedLines(patch: Uint8Array): number | null {
  let [lines, isInHunk] = [0, false];
  // Latin-1 keeps one character for each byte.
  for (const line of Buffer.from(patch).toString("latin1").split("\n")) {
    if (line.startsWith("diff --git ")) isInHunk = false;
    else if (line.startsWith("@@ ")) isInHunk = true;
    else if (!isInHunk && line === "GIT binary patch") return null;
    else if (isInHunk && /^[+-]/.test(line)) lines += Math.max(1, Math.ceil((line.length - 1) / BYTES_PER_LINE));
  }
  return lines;
}
