import { distance } from "fastest-levenshtein";

/** The name that the word is likely a slip for, if there is one. */
export function nearest(word: string, names: readonly string[]): string | undefined {
  const typed = word.toLowerCase().replace(/[\s-]+/g, "_");
  const letters = (text: string): string => [...text].toSorted().join("");
  return names
    .map((name) => ({ name, edits: distance(typed, name) }))
    .filter(
      ({ name, edits }) =>
        edits <= Math.max(1, Math.floor(name.length / 3)) ||
        (edits === 2 && letters(typed) === letters(name)) ||
        (typed.length >= 3 && name.startsWith(typed)),
    )
    .toSorted((a, b) => a.edits - b.edits)[0]?.name;
}

/** A sentence that offers the nearest name, or all of them when none is near. */
export function suggest(word: string, names: readonly string[]): string {
  const name = nearest(word, names);
  return name ? `Did you mean "${name}"?` : `Use one of: ${names.join(", ")}.`;
}
