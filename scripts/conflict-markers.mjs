/** The start of a merge conflict, and its end as Prettier rewrites it in Markdown. */
const MARKER = /^(<{7} |>{7} |(> ){7})/;

/**
 * @param {string} text
 * @returns {number[]} The numbers of the lines that hold one.
 */
export function linesWithConflictMarker(text) {
  return text.split("\n").flatMap((line, index) => (MARKER.test(line) ? [index + 1] : []));
}
