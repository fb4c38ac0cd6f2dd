import { isMap, isScalar, parseDocument } from "yaml";

/** The contract whose terms hold for `belay run "a sentence"` in its folder and below. */
export const DEFAULTS_FILE = "belay.yaml";

/** The same terms for another objective. The name goes, since it was the old objective's. */
export function withObjective(text: string, objective: string): string {
  const document = parseDocument(text);
  const { contents } = document;
  if (document.errors.length > 0 || !isMap(contents)) return text;
  const keys = contents.items.flatMap(({ key }) => (isScalar(key) ? [key.value] : []));
  const asWritten = (name: string): unknown => keys.find((key) => plain(key) === name) ?? name;
  document.delete(asWritten("name"));
  document.set(asWritten("objective"), document.createNode(objective));
  try {
    return document.toString({ lineWidth: 0 });
  } catch {
    // An alias named the old objective. Written out, the other values no longer need it.
    return JSON.stringify({ ...termsOf(text), objective }, null, 2);
  }
}

/** Whether two contracts differ in nothing but their objective, their name and their layout. */
export function hasSameTerms(one: string, other: string): boolean {
  try {
    return JSON.stringify(termsOf(one)) === JSON.stringify(termsOf(other));
  } catch {
    // One of them is no contract at all.
    return false;
  }
}

function termsOf(text: string): Record<string, unknown> {
  const entries = Object.entries(parseDocument(text, { merge: true }).toJS() as Record<string, unknown>);
  return Object.fromEntries(entries.filter(([key]) => !["name", "objective"].includes(plain(key))));
}

function plain(key: unknown): string {
  return String(key).trim().toLowerCase();
}
