import { parsePatch, structuredPatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import type { Change } from "@/server/run/values";

export interface DiffLine {
  kind: "added" | "removed" | "kept" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
}

export interface FileDiff extends Change {
  binary: boolean;
  /** A changed or unusual file mode, in words. */
  mode?: string;
  lines: DiffLine[];
  added: number;
  removed: number;
}

/** A part of a patch that cannot be read, such as one that was cut short. It is shown as it is. */
export interface Unread {
  text: string;
}

const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", "\\": "note" };
const MODES: Record<string, string> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "symlink",
  "160000": "submodule",
};
/** What stands in the middle of a bounded text. A parser would skip it where it falls between hunks. */
const CUT = /\n\[\d+ bytes? left out\]\n/;
const MAX_EDIT_LINES = 2000;

/** Reads git's patches and plain unified ones, a file at a time, so that one bad part cannot hide the others. */
export function fileDiffs(patch: string): (FileDiff | Unread)[] {
  if (patch.trim() === "") return [];
  return patch.split(/(?<=\n)(?=diff --git )/).flatMap((text): (FileDiff | Unread)[] => {
    if (CUT.test(text)) return [{ text }];
    try {
      const files = parsePatch(text);
      const named = files.length > 0 && files.every((file) => file.oldFileName && file.newFileName);
      return named ? files.map((file) => fileDiff(file, text)) : [{ text }];
    } catch {
      return [{ text }];
    }
  });
}

function fileDiff(file: StructuredPatch, text: string): FileDiff {
  const [from = "", to = ""] = [file.oldFileName, file.newFileName].map((name) => name?.replace(/^[ab]\//, ""));
  const created = file.isCreate || file.oldFileName === "/dev/null";
  const deleted = file.isDelete || file.newFileName === "/dev/null";
  const lines = file.hunks.flatMap((hunk) => [headingOf(hunk), ...linesOf(hunk)]);
  return {
    path: spacedName(text) ?? (deleted ? from : to),
    change: created ? "added" : deleted ? "deleted" : file.isRename ? "renamed" : "modified",
    from: file.isRename ? from : undefined,
    binary: Boolean(file.isBinary) || (lines.length === 0 && text.includes("\nGIT binary patch\n")),
    mode: modeOf(file),
    lines,
    added: lines.filter(({ kind }) => kind === "added").length,
    removed: lines.filter(({ kind }) => kind === "removed").length,
  };
}

/** git ends a name that has a space with a tab. The parser trims such a name, which would pass "a " off as "a". */
function spacedName(text: string): string | undefined {
  const [header = ""] = text.split("\n@@ ", 1);
  return [...header.matchAll(/\n(?:--- a|\+\+\+ b)\/([^\t\n]+)\t/g)].at(-1)?.[1];
}

function modeOf({ oldMode, newMode }: StructuredPatch): string | undefined {
  if (!newMode || (!oldMode && newMode === "100644")) return undefined;
  return [oldMode, newMode].flatMap((mode) => (mode ? [MODES[mode] ?? mode] : [])).join(" → ");
}

function headingOf({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): DiffLine {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return { kind: "note", text: `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@` };
}

function linesOf({ lines, oldStart, newStart }: StructuredPatchHunk): DiffLine[] {
  let [oldNumber, newNumber] = [oldStart, newStart];
  return lines.map((line) => {
    const kind = KINDS[line.charAt(0)] ?? "kept";
    return {
      kind,
      text: line.slice(1),
      oldNumber: kind === "removed" || kind === "kept" ? oldNumber++ : undefined,
      newNumber: kind === "added" || kind === "kept" ? newNumber++ : undefined,
    };
  });
}

/** The lines of an edit. Where in its file it lies is not known, so they have no numbers. */
export function editLines(before: string, after: string): DiffLine[] {
  const options = { context: Number.MAX_SAFE_INTEGER, maxEditLength: MAX_EDIT_LINES };
  const hunks = structuredPatch("", "", ended(before), ended(after), undefined, undefined, options)?.hunks;
  if (!hunks?.length) return [...allLines(before, "removed"), ...allLines(after, "added")];
  return hunks.flatMap(linesOf).map(({ kind, text }) => ({ kind, text }));
}

/** What differs between two versions of a whole text, with the lines around it. */
export function versionLines(before: string, after: string): DiffLine[] {
  const options = { context: 3, maxEditLength: MAX_EDIT_LINES, stripTrailingCr: true };
  const hunks = structuredPatch("", "", ended(before), ended(after), undefined, undefined, options)?.hunks;
  if (!hunks) return [...allLines(before, "removed"), ...allLines(after, "added")];
  return hunks.flatMap((hunk, index) => [...(index > 0 ? [headingOf(hunk)] : []), ...linesOf(hunk)]);
}

export function ended(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

export function allLines(text: string, kind: DiffLine["kind"]): DiffLine[] {
  return text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => ({ kind, text: line }));
}
