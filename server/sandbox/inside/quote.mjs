/**
 * @param {string} text
 * @returns {string} one word of a shell script that means exactly `text`
 */
export function quote(text) {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
