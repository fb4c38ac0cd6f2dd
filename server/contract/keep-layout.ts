import { diffArrays } from "diff";

const MAX_EDIT_LINES = 2000;

/**
 * `before` is `original` as a printer lays it out, and `after` is `before` with an edit. This gives `after`, with the
 * original's own layout on each line that the edit left alone. The caller checks that it still means the same.
 */
export function keepLayout(original: string, before: string, after: string): string {
  const [written, printed] = [original.split("\n"), before.split("\n")];
  const bare = (lines: string[]): string[] => lines.map((line) => line.replace(/\s/g, ""));
  const options = { maxEditLength: MAX_EDIT_LINES };
  const layout = diffArrays(bare(written), bare(printed), options);
  const edit = diffArrays(printed, after.split("\n"), options);
  if (!layout || !edit) return after;

  // For each printed line, the lines of the original that it stands for.
  const sources: string[][] = [];
  let dropped: string[] = [];
  for (const { added, removed, count } of layout) {
    if (removed) dropped = written.splice(0, count);
    for (let left = removed ? 0 : count; left > 0; left--) {
      sources.push(
        added ? dropped.splice(0, left === 1 ? Infinity : 1) : [...dropped.splice(0), ...written.splice(0, 1)],
      );
    }
  }

  let at = 0;
  const lines = edit.flatMap(({ added, removed, value }) => {
    if (added) return value;
    at += value.length;
    return removed ? [] : sources.slice(at - value.length, at).flat();
  });
  return lines.join("\n");
}
