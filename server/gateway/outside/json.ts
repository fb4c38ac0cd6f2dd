export const MAX_JSON_DEPTH = 64;

/** What is nested very deep overflows the stack of whatever reads it next, such as the journal's writer. */
export function isTooDeep(value: unknown, levelsLeft = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((each) => isTooDeep(each, levelsLeft - 1));
}
