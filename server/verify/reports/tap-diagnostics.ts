import { indentOf } from "./text";

const MAX_LINES = 400;

/** The failure that the YAML block of a test point describes, as text for a person. */
export function failureIn(yaml: string[]): string {
  const fields = fieldsOf(yaml.slice(0, MAX_LINES));
  const said = fields.get("error") ?? fields.get("message");
  const expected = fields.get("expected") ?? fields.get("wanted");
  const actual = fields.get("actual") ?? fields.get("found");
  const compared = expected !== undefined && actual !== undefined ? `expected: ${expected}\nactual: ${actual}` : "";
  const where = fields.get("stack") ?? fields.get("at") ?? fields.get("location");
  const parts = [said, fields.get("diff") ?? (said?.includes("\n") ? "" : compared), where].filter(Boolean);
  return (parts.length > 0 ? parts : [...fields].map(([key, value]) => `${key}: ${value}`)).join("\n");
}

function fieldsOf(yaml: string[]): Map<string, string> {
  const indent = indentOf(yaml[0] ?? "");
  const fields = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of yaml) {
    const key = indentOf(line) === indent ? /^(\w+):/.exec(line.slice(indent)) : null;
    if (key) fields.set(key[1] ?? "", (current = [line.slice(indent + key[0].length).trim()]));
    else if (line.trim() !== "...") current.push(line.slice(Math.min(indentOf(line), indent + 2)));
  }
  return new Map([...fields].map(([key, lines]) => [key, valueOf(lines)]));
}

function valueOf([first = "", ...rest]: string[]): string {
  if (/^(?:[|>][+-]?)?$/.test(first)) return rest.join("\n");
  return [first, ...rest].join("\n").replace(/^(["'])(.*)\1$/s, "$2");
}
