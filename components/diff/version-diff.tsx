import { useMemo, type ReactNode } from "react";
import { DiffLines } from "./diff-lines";
import { versionLines } from "./file-diffs";

export function VersionDiff({ before, after }: { before: string; after: string }): ReactNode {
  const lines = useMemo(() => versionLines(before, after), [before, after]);
  return lines.length > 0 ? (
    <DiffLines lines={lines} />
  ) : (
    <p className="px-3 py-2 text-sm text-muted">No line differs.</p>
  );
}
