import { isMap, parseDocument } from "yaml";

/** The contract whose terms hold for `belay run "a sentence"` in its folder and below. */
export const DEFAULTS_FILE = "belay.yaml";

/** The same terms for another objective. The name goes, since it was the old objective's. */
export function withObjective(text: string, objective: string): string {
  const document = parseDocument(text);
  if (document.errors.length > 0 || !isMap(document.contents)) return text;
  document.delete("name");
  document.set("objective", document.createNode(objective));
  try {
    return document.toString({ lineWidth: 0 });
  } catch {
    // An alias named the old objective. Written out, the other values no longer need it.
    const { name: _name, ...terms } = parseDocument(text, { merge: true }).toJS() as Record<string, unknown>;
    return JSON.stringify({ ...terms, objective }, null, 2);
  }
}
