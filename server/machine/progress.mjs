/**
 * Says what set-up is doing. It goes to stderr, because stdout belongs to the command's result.
 * @param {string} message
 * @returns {void}
 */
export function reportProgress(message) {
  process.stderr.write(`belay: ${message}\n`);
}
